package e2e

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestARefusedWindowFitsInTheMemoryThatTheMessageNames(t *testing.T) {
	u := newUser(t)
	u.program = u.path("mrw") // the race detector's shadow of the window would count as the task's memory
	u.compile(exec.Command("go", "build", "-race=false", "-o", u.program, "../cmd/mrw"))
	const lines = 64 << 10
	encoder := must(zstd.NewWriter(nil, zstd.WithSingleSegment(true))) // its window is all of it
	u.write("in.zst", string(encoder.EncodeAll([]byte(strings.Repeat("a"+strings.Repeat(" ", 1022)+"\n", lines)), nil)))
	u.mentions(u.fails(1, "run", "wordcount", "in.zst", "out", "--memory", "64MiB"), "window of 64 MiB", "--memory")
	complaint := u.fails(1, "run", "wordcount", "in.zst", "out", "--task-memory", "64MiB")
	enough := regexp.MustCompile(`in\.zst.*--task-memory (\w+)`).FindStringSubmatch(complaint)
	if enough == nil {
		t.Fatal(complaint)
	}
	u.mrw("run", "wordcount", "in.zst", "out", "--task-memory", enough[1])
	if got := u.output("out"); got != "a\t65536\n" {
		t.Errorf("got %q", got)
	}
}

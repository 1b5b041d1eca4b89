package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// follow runs a page's blocks that are marked as sh, on smaller data, and returns what they print.
// Those marked as text start servers, install things or need other programs.
func (u *user) follow(page string) string {
	u.Helper()
	script := "set -e\n"
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("../docs/"+page))), -1) {
		script += block[1]
	}
	smaller := strings.NewReplacer("--size 100MB", "--size 1MB", "--size 10GB", "--size 1MB", "teragen 10m", "teragen 1k",
		"chaos kill-worker", "chaos kill-worker --size 1MB --workers 2 --duration 2s --at 20")
	bin := u.TempDir()
	u.check(os.Symlink(u.program, filepath.Join(bin, "mrw")))
	shell := exec.CommandContext(u.Context(), "sh", "-c", smaller.Replace(script))
	shell.Dir, shell.Env = u.dir, slices.Concat(u.env, []string{"PATH=" + bin + ":" + os.Getenv("PATH")})
	printed, err := shell.CombinedOutput()
	if err != nil {
		u.Fatalf("%s: %v:\n%s", page, err, printed)
	}
	return string(printed)
}

func TestTheStartPageWorksAsWritten(t *testing.T) {
	u := newUser(t)
	u.cluster(2)
	u.mentions(u.follow("start.md"), "be\t2\nnot\t1\n", "2\tbe\n", "2 to", "rows are in order", "byte for byte")
}

func TestTheOtherPagesWorkAsWritten(t *testing.T) {
	u := newUser(t)
	u.cluster(1, "--memory", "128MiB")
	for name, content := range map[string]string{
		"books/a": "b a b\n", "map.sh": splitWords, "reduce.sh": sumCounts,
		"sales.csv": "item,price\nink,9\npen,10\n", "people.csv": "id;name\n1;Ada\n", "orders.csv": "customer;item\n1;ink\n",
		"events/a.csv": "at\n1\n2\n", "orders.jsonl": `{"shop":1,"day":5}`, "shops.csv": "shop,town\n1,Oslo\n",
	} {
		u.write(name, content)
	}
	u.mentions(u.follow("store.md"), "a\t1\nb\t2\n")
	u.mentions(u.follow("trash.md"), "9 B", "undeleted /notes")
	u.mentions(u.follow("exec.md"), "copy 2 of 3\n", "4 first draft.txt\n")
	u.mentions(u.follow("speed.md"), "rows are in order")
	u.mentions(u.follow("chaos.md"), "checksum")
	u.follow("sort-and-join.md")
	u.follow("streaming.md")
	for output, want := range map[string]string{"by-price": "item,price\npen,10\nink,9\n", "joined": "id;name;item\n1;Ada;ink\n", "counts": "a\t1\nb\t2\n", "latest": "{\"at\":2}\n{\"at\":1}\n"} {
		if got := u.output(output); got != want {
			t.Errorf("%s has %q, want %q", output, got, want)
		}
	}
}

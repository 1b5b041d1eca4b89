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
	u.write("books/a", "b a b\n")
	for _, page := range []string{"store.md", "output.md", "streaming.md"} {
		u.mentions(u.follow(page), "a\t1\nb\t2\n")
	}
	u.mentions(u.follow("trash.md"), "9 B", "undeleted /notes")
	u.mentions(u.follow("exec.md"), "copy 2 of 3\n", "4 first draft.txt\n")
	u.mentions(u.follow("speed.md"), "rows are in order")
	u.mentions(u.follow("chaos.md"), "checksum")
}

func TestThePagesOnTablesWorkAsWritten(t *testing.T) {
	u := newUser(t)
	u.mentions(u.follow("tables.md"), "region,sum_price,count\neast,4.00,1\nwest,0.60,3\n")
	u.mentions(u.follow("parquet.md"), "region,sum_price\neast,4.00\nwest,0.50\n")
	u.mentions(u.follow("conditions.md"), "day,region,item,price\n2026-01-05,west,ink,0.30\n")
	u.mentions(u.follow("sequence-files.md"), `{"key":"east","value":"pen"}`, "east\tpen\n")
	u.follow("sort-and-join.md")
	u.follow("partitions.md")
	u.mentions(u.output("managed"), "east,2026-01-05,pen,4.00,Ben\n")
	u.prints("day,sum_price\n2026-01-04,0.10\n2026-01-05,5.00\n2026-01-06,0.25\n", "run", "group", "orders", "-", "--by=day", "--sum=price")
	for output, want := range map[string]string{
		"totals":   "day,region,mean_price,distinct_item\n2026-01-05,east,4.0,1\n2026-01-05,west,0.25,2\n",
		"by-price": "day,region,item,price\n2026-01-05,east,pen,4.00\n2026-01-05,west,ink,0.30\n2026-01-05,west,pen,0.20\n2026-01-04,west,ink,0.10\n",
		"latest":   `{"day":"2026-01-05","region":"west","item":"pen","price":0.20}` + "\n",
	} {
		if got := u.output(output); got != want {
			t.Errorf("%s has %q, want %q", output, got, want)
		}
	}
}

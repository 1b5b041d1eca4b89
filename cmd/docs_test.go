package cmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

func manual() map[string]string {
	pages := map[string]string{}
	for _, name := range append(must(filepath.Glob("../*.md")), must(filepath.Glob("../docs/*.md"))...) {
		pages[name] = string(must(os.ReadFile(name)))
	}
	return pages
}

// The blocks that are marked as text start servers or install things.
func TestTheStartPageWorksAsWritten(t *testing.T) {
	u := newUser(t)
	u.cluster(2)
	script := "set -e\n"
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(manual()["../docs/start.md"], -1) {
		script += block[1]
	}
	smaller := strings.NewReplacer("--size 100MB", "--size 1MB", "chaos kill-worker", "chaos kill-worker --size 1MB --workers 2 --duration 2s --at 20")
	u.check(os.Symlink(u.program, filepath.Join(u.home, "mrw")))
	shell := exec.CommandContext(u.Context(), "sh", "-c", smaller.Replace(script))
	u.env = append(u.env, "PATH="+u.home+":"+os.Getenv("PATH"))
	shell.Dir, shell.Env = u.dir, u.env
	printed, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, printed)
	}
	u.mentions(string(printed), "be\t2\nnot\t1\n", "2\tbe\n", "2 to", "rows are in order", "byte for byte")
}

var shownCommand = regexp.MustCompile("(?m)(?:^|`)mrw ([a-z][^`|#\n]*)")

func TestTheManualsCommandsAndOptionsExist(t *testing.T) {
	all, checked := commands(allJobs(section{}), nil), 0
	for name, page := range manual() {
		for _, match := range shownCommand.FindAllStringSubmatch(page, -1) {
			words, err := shellquote.Split(match[1])
			isProse := !strings.HasPrefix(match[0], "`") && slices.Contains([]string{"is", "has"}, words[0])
			if isProse || words[0] == "hadoop" || slices.Contains(words, "...") || slices.Contains(words, "JOB") || slices.Contains(words, "NAME") && words[0] == "submit" {
				continue
			}
			if err == nil {
				_, err = normalize(all, append(words, "x", "--help"))
			}
			if _, bare := normalize(all, append(words, "--help")); err != nil && bare != nil {
				t.Errorf("%s: mrw %s: %v", name, match[1], err)
			}
			checked++
		}
	}
	if checked < 50 {
		t.Errorf("only %d commands were found", checked)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	anchor := strings.NewReplacer(" ", "-", ",", "", "'", "")
	for name, page := range manual() {
		for _, link := range regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`).FindAllStringSubmatch(page, -1) {
			target, err := []byte(page), error(nil)
			if link[1] != "" {
				target, err = os.ReadFile(filepath.Join(filepath.Dir(name), link[1]))
			}
			if err != nil || link[2] != "" && !strings.Contains(anchor.Replace(strings.ToLower(string(target))), "#-"+link[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", name, link[0])
			}
		}
	}
}

package exec

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestALineStaysTextInAShellsScript(t *testing.T) {
	const line = `a  'b' "c" $(echo d) ` + "`echo e`" + ` \ * ; {}`
	for _, script := range []string{
		`printf %s {}`, `printf %s "{}"`, `printf %s '{}'`, `printf %s "$(printf %s {})"`, `(printf %s "$(printf %s '{}')")`,
		`: "'" '"' \' \" '(' ")"; printf %s {}`, `case x in x) printf %s {};; esac`,
	} {
		for _, start := range [][]string{{"sh", "-c"}, {"env", "/bin/sh", "-ec"}, {"sh", "-c", "--"}, {"sh", "-ceu"}, {"sh", "-c", "-o", "errexit"}, {"sh", "-eo", "nounset", "-c"}} {
			words, err := withLine(append(start, script), line)
			if err != nil {
				t.Fatal(err)
			}
			command := exec.CommandContext(t.Context(), words[0], words[1:]...)
			command.Env = append(os.Environ(), lineVariable+"="+line)
			if got, err := command.CombinedOutput(); string(got) != line || err != nil {
				t.Errorf("%q printed %s: %v", words, got, err)
			}
		}
	}
}

func TestWhereALineGoes(t *testing.T) {
	for command, want := range map[string]string{
		"gzip|-9":                 "gzip|-9|a b",
		"cp|{}|out/{}.{}":         "cp|a b|out/a b.a b",
		"wc|-c|in/{}":             "wc|-c|in/a b",
		"sh|-c|{}":                "sh|-c|a b",
		"sh|-c|cat \"$1\"|sh|x{}": "sh|-c|cat \"$1\"|sh|xa b",
		"python3|-c|f('{}')":      "",
		"sh|-c|# don't\necho {}":  "",
		"sh|-c|echo $(({} * 2))":  "",
		"sh|-c|cat <<E\n{}\nE":    "",
		"perl|-ne|print {};":      "",
	} {
		got, err := withLine(strings.Split(command, "|"), "a b")
		if (err != nil) != (want == "") || err == nil && !slices.Equal(got, strings.Split(want, "|")) {
			t.Errorf("%s: %q, %v", command, got, err)
		}
	}
}

package streaming

import (
	"strings"
	"testing"
)

func TestOnlyUnquotedShellSyntaxGetsAHint(t *testing.T) {
	for text, want := range map[string]string{
		"grep a | cut -f1": "|", "cat|sort": "|", "a || b": "||", "cd d && a": "&&", "a; b": ";", "a &": "&",
		"a > f": ">", "a >>f": ">>", "a <f": "<", "a 2>/dev/null": "2>", "a 2>&1": "2>&", "a x2>f": ">",
		" LC_ALL=C sort": "LC_ALL=", "A='b c' d": "A=", "grep $WORD": "$WORD", "a $(b)": "$(", "(a)": "(", `cut -d '|' | a`: "|",
		`cut -d '|'`: "", `tr "|" ,`: "", `tr \| ,`: "", `a "\" | "`: "", `sh -c 'a | b > c'`: "", "env A=b c": "", "awk -v a=b f": "", "grep a$": "",
	} {
		if got := shellHint(text, false); want == "" && got != "" || want != "" && !strings.Contains(got, "so `"+want+"` has") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestOnlyWhatReadsAsTwoCommandsIsRefused(t *testing.T) {
	for text, want := range map[string]bool{
		"./m.sh | tr a-z A-Z": true, "python3 -u map.py |sort": true, "m.py && ./n.py": true, "m.py 'x' || /bin/true": true, "m.py ; sort": true,
		"./map.sh -v | sort": true, "m.py x; sort": true, "m.py x| sort": true, "cut -d; -f1": false,
		"tr | ,": false, "tr | /": false, "cut -d | -f1": false, "m.py |": false, "m.py '|' name": false,
		`m.py \; name`: false, "sh -c 'a | b'": false, "grep -E a|b": false, "sed s|a|b|": false,
		"./map.py x|sort": true, "grep -v x|sort -r": true, "m.py -v|sort|uniq": true, "m.py x&&./n.py": true, "m.py x||/bin/true": true,
		"m.py x;n.py y": true, "cat|wc": true, "grep -E cat|dog": true, "grep -E 'cat|dog'": false, `grep -E cat\|dog`: false,
		"m.py x|LC_ALL=C sort": true, "grep -v x|bin/post.py": true, "grep -v x|sort>out": true, "sed s|old|new|gi": true,
		"sed s|old|new|g": false, "sed s/a/b/;s/c/d/g": false, "sed n;d": false, "sed s|/usr|/opt|": false, "sed 1d;/^$/d": false,
	} {
		if joinsCommands(text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestAShippedProgramKeepsItsArgumentsAsTyped(t *testing.T) {
	scripts := map[string]string{realPath("shell.go"): "my map"}
	for _, program := range []string{"./shell.go", ` "./shell".go`, "\\\n ../streaming/shell.go"} {
		if got := withShippedProgram(program+` '|' | sort`, scripts); got != `'./my map' '|' | sort` {
			t.Errorf("%s became %s", program, got)
		}
	}
}

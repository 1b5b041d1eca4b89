package streaming

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"
)

const (
	quotedPart = `'[^']*'|"(\\.|[^"\\])*"|\\.` // what a shell takes literally
	operator   = `(\||&&|;)`                   // what a shell takes to join two commands
)

var (
	quoted      = regexp.MustCompile(`(?s)` + quotedPart)
	firstWord   = regexp.MustCompile(`(?s)^([ \t\n]|\\\n)*(` + quotedPart + `|[^ \t\n])+`)
	shellSyntax = regexp.MustCompile(`^\s*[A-Za-z_]\w*=|(\b\d)?[<>]+&?|[|&;]+|\$([A-Za-z_]\w*|[({])|[()` + "`]")
	// spacedCommand matches an operator that has a space on either side, and is followed by what may be a program.
	spacedCommand = regexp.MustCompile(`(\s` + operator + `\s*|` + operator + `\s+)([A-Za-z]|\.{0,2}/\w)`)
	// attachedCommand matches an operator within a word, if it is followed by a program's name or path, or by NAME=.
	// A single letter, or a path that ends with a slash, is taken for a part of a sed script.
	attachedCommand = regexp.MustCompile(operator + `([A-Za-z][\w.-]+|\.{0,2}/[\w.-]+)(/[\w.-]+)*([\s=<>]|$)`)
)

// joinsCommands reports whether the text reads as a pipeline or a list. A script that ignores its
// arguments would succeed without the rest of it, and so give a wrong result.
func joinsCommands(text string) bool {
	text = quoted.ReplaceAllString(text, "''")
	return spacedCommand.MatchString(text) || attachedCommand.MatchString(text)
}

// shellHint is for a command that has failed or is refused. It is empty unless the text has syntax that
// only a shell understands. That alone is no ground for refusing it: tr | , works, here as in Hadoop.
func shellHint(text string, hasShipped bool) string {
	syntax := strings.TrimSpace(shellSyntax.FindString(quoted.ReplaceAllString(text, "''")))
	if syntax == "" {
		return ""
	}
	hint := fmt.Sprintf("; the command is not run by a shell, so `%s` has no special meaning: change the command to `%s`", syntax, shellquote.Join("sh", "-c", text))
	if hasShipped {
		hint += ", with ./ before a shipped program"
	}
	return hint
}

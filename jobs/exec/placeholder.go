package exec

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	placeholder  = "{}"
	lineVariable = "MRW_LINE"
)

var (
	shell           = regexp.MustCompile(`^(ba|da|a|k|z|mk)?sh$`)
	scriptFlag      = regexp.MustCompile(`^-[a-zA-Z]*[ce]$`)
	shellScriptFlag = regexp.MustCompile(`^-[a-zA-Z]*c[a-zA-Z]*$`)
	// shellOption is one that may come between -c and the script. Those that end in o have an operand.
	shellOption = regexp.MustCompile(`^[-+][a-zA-Z-]*$`)
	// otherQuoting is a shell's syntax within which quotes are not as referToLine takes them.
	otherQuoting = regexp.MustCompile("`|<<|\\(\\(|\\$'|(^|\\s)#")
	// caseKeyword includes the character before the word.
	caseKeyword = regexp.MustCompile(`^\Wcase\s`)
)

// withLine puts a line in place of each {} of a command or, if it has none, at its end. The line stays text: a script
// for a shell gets a reference to a variable, and one in another language is refused.
func withLine(words []string, line string) ([]string, error) {
	if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, placeholder) }) {
		return append(slices.Clip(words), line), nil
	}
	filled := make([]string, len(words))
	shellScript := findShellScript(words)
	for i, word := range words {
		isPartial := word != placeholder && strings.Contains(word, placeholder)
		isOtherScript := i > 0 && scriptFlag.MatchString(words[i-1]) && strings.ContainsAny(word, " \n;()")
		var ok bool
		if isPartial && i == shellScript {
			filled[i], ok = referToLine(word)
		} else {
			filled[i], ok = strings.ReplaceAll(word, placeholder, line), !isPartial || !isOtherScript
		}
		if !ok {
			return nil, invalid("each line would become part of the script %q: have the script read the variable %s in place of {}", word, lineVariable)
		}
	}
	return filled, nil
}

// findShellScript returns the index of the word that a shell would run for its option -c, or -1.
func findShellScript(words []string) int {
	i := slices.IndexFunc(words, func(word string) bool { return shell.MatchString(path.Base(word)) }) + 1
	hasFlag := false
	for ; i > 0 && i < len(words) && shellOption.MatchString(words[i]); i++ {
		hasFlag = hasFlag || shellScriptFlag.MatchString(words[i])
		if !strings.HasPrefix(words[i], "--") && strings.HasSuffix(strings.ToLower(words[i]), "o") {
			i++
		}
	}
	if !hasFlag {
		return -1
	}
	return i
}

// referToLine replaces each {} in a shell's script with the variable, quoted as the place needs.
// It gives up on a script in which it cannot tell what is quoted.
func referToLine(script string) (_ string, ok bool) {
	if otherQuoting.MatchString(script) {
		return "", false
	}
	references := map[byte]string{0: `"${` + lineVariable + `}"`, '"': `${` + lineVariable + `}`, '\'': `'"${` + lineVariable + `}"'`}
	var out strings.Builder
	quotes := []byte{0} // the open quote, or zero, for the script and for each $( within it
	for i := 0; i < len(script); i++ {
		c, quote := script[i], &quotes[len(quotes)-1]
		switch {
		case strings.HasPrefix(script[i:], placeholder):
			out.WriteString(references[*quote])
			i++
			continue
		case c == '\\' && *quote != '\'' && i+1 < len(script):
			out.WriteByte(c)
			i++
		case *quote == 0 && slices.Contains(quotes, '"') && caseKeyword.MatchString(script[i-1:]):
			return "", false // the ) after a pattern would pass for the end of the "$(
		case c == *quote:
			*quote = 0
		case *quote == 0 && (c == '"' || c == '\''):
			*quote = c
		case c == '(' && (*quote == 0 || *quote == '"' && script[i-1] == '$'):
			quotes = append(quotes, 0)
		case c == ')' && *quote == 0 && len(quotes) > 1:
			quotes = quotes[:len(quotes)-1]
		}
		out.WriteByte(script[i])
	}
	return out.String(), true
}

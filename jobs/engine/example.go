package engine

import (
	"slices"
	"strings"
)

// Example is a small run of a job. In Args, the content of each input stands for
// its path, the output is left out, and an option is "--name=value".
type Example struct {
	Args           []string
	Output, Prints string
}

// ExampleArg is an argument of an [Example] with its parameter.
type ExampleArg struct {
	Param
	Text string
}

// MatchExample reads arguments in the form of [Example.Args]. It adds the output, with no text.
func (j *Job) MatchExample(args []string) (matched []ExampleArg, err error) {
	var operands []string
	for _, arg := range args {
		name, text, hasValue := strings.Cut(arg, "=")
		i := slices.IndexFunc(j.Params, func(param Param) bool { return param.Flags != nil && param.Label() == name })
		switch {
		case i < 0:
			operands = append(operands, arg)
		case hasValue:
			matched = append(matched, ExampleArg{j.Params[i], text})
		default:
			matched = append(matched, ExampleArg{j.Params[i], "true"})
		}
	}
	count := len(operands)
	if slices.ContainsFunc(j.operands(), func(param Param) bool { return param.Role == Output }) {
		count++
	}
	params, err := j.Match(count)
	var leading []ExampleArg
	for _, param := range params {
		leading = append(leading, ExampleArg{Param: param})
		if param.Role != Output {
			leading[len(leading)-1].Text, operands = operands[0], operands[1:]
		}
	}
	return append(leading, matched...), err
}

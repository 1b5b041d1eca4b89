package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"mrw/client"
)

// switches are the flags that were given, without their dashes.
type switches map[string]bool

// fsCommand is one of `hadoop fs`. It has either each or all.
type fsCommand struct {
	flags, operands string
	each            func(s *shell, given switches, operand string) error
	all             func(s *shell, given switches, operands []string) error
}

func fsCommands() map[string]fsCommand {
	put := fsCommand{flags: "f p d", operands: "LOCAL... TARGET", all: (*shell).put}
	get := fsCommand{flags: "f p", operands: "SOURCE... LOCAL", all: (*shell).get}
	return map[string]fsCommand{
		"ls": {"R d h C", "[PATH...]", (*shell).ls, nil}, "du": {"s h", "[PATH...]", (*shell).du, nil}, "count": {"h", "PATH...", (*shell).count, nil},
		"test": {"d e f s z", "PATH", (*shell).test, nil}, "mkdir": {"p", "PATH...", (*shell).mkdir, nil}, "touchz": {"", "PATH...", (*shell).touchz, nil},
		"rm": {"r R f skipTrash", "PATH...", (*shell).rm, nil}, "cat": {"", "PATH...", (*shell).cat, nil}, "text": {"", "PATH...", (*shell).text, nil},
		"head": {"", "FILE", (*shell).head, nil}, "tail": {"", "FILE", (*shell).tail, nil},
		"put": put, "copyFromLocal": put, "get": get, "copyToLocal": get,
		"cp":       {"f p", "SOURCE... TARGET", nil, (*shell).cp},
		"mv":       {"", "SOURCE... TARGET", nil, (*shell).mv},
		"getmerge": {"nl skip-empty-file", "SOURCE... LOCAL", nil, (*shell).getmerge},
		"setrep":   {"R w", "N PATH...", nil, (*shell).setrep},
		"stat":     {"", "[FORMAT] PATH...", nil, (*shell).stat},
		"df":       {"h", "[PATH...]", nil, (*shell).df},
		"expunge":  {"immediate", "", nil, (*shell).expunge},
	}
}

func (c fsCommand) usage(name string) string {
	words := []string{"-" + name}
	for flag := range strings.FieldsSeq(c.flags) {
		words = append(words, "[-"+flag+"]")
	}
	return strings.TrimSpace(strings.Join(append(words, c.operands), " "))
}

func (s *shell) fs(args []string) error {
	args, err := s.cutGenericOptions(args)
	if err != nil {
		return err
	}
	commands := fsCommands()
	if len(args) == 0 || args[0] == "-help" || args[0] == "-usage" {
		for _, name := range slices.Sorted(maps.Keys(commands)) {
			fmt.Println("hadoop fs", commands[name].usage(name))
		}
		return nil
	}
	name, dashed := strings.CutPrefix(args[0], "-")
	command, known := commands[name]
	if !known || !dashed {
		return usagef("%s: Unknown command%s; see fs -help", args[0], fsAdvice.on(args[0]))
	}
	given, operands := switches{}, args[1:]
	for ; len(operands) > 0 && len(operands[0]) > 1 && operands[0][0] == '-'; operands = operands[1:] {
		given[operands[0][1:]] = true
		if !slices.Contains(strings.Fields(command.flags), operands[0][1:]) {
			return usagef("-%s: Illegal option %s%s; the usage is %s", name, operands[0], fsOptionAdvice.on(name+operands[0]), command.usage(name))
		}
	}
	if len(operands) == 0 && name == "df" {
		operands = append(operands, "/")
	} else if len(operands) == 0 && command.operands == "[PATH...]" || len(operands) == 1 && slices.Contains([]string{"put", "copyFromLocal", "get", "copyToLocal"}, name) {
		operands = append(operands, ".")
	}
	if least := len(strings.Fields(strings.TrimPrefix(command.operands, "[FORMAT]"))); len(operands) < least || len(operands) > least && !strings.Contains(command.operands, "...") {
		return usagef("-%s: Wrong number of arguments; the usage is %s", name, command.usage(name))
	}
	if command.all != nil {
		return s.report(name, "", command.all(s, given, operands))
	}
	return s.eachOperand(name, operands, func(operand string) error { return command.each(s, given, operand) })
}

// errNo is the silent answer of -test.
var errNo = exit{status: 1}

// report prints an error in the words that clients look for.
func (s *shell) report(command, operand string, err error) error {
	if err == nil || errors.Is(err, errNo) {
		return err
	}
	message := s.withRemedy(err).Error()
	for kind, words := range map[error]string{fs.ErrNotExist: "No such file or directory", fs.ErrExist: "File exists"} {
		if _, isWorded := errors.AsType[missingError](err); isWorded {
			break
		} else if errors.Is(err, kind) && operand != "" {
			message = fmt.Sprintf("`%s': %s", operand, words)
		} else if errors.Is(err, kind) {
			message += ": " + words
		}
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", command, s.Printable(message))
	return errNo
}

// each visits what an operand names or matches.
func (s *shell) each(operand string, visit func(client.Entry) error) error {
	found, err := s.find(operand)
	for i := 0; i < len(found) && err == nil; i++ {
		err = visit(found[i])
	}
	return err
}

// inHadoopsWords rewords the client's refusal of a path, which the operand has led to.
func (s *shell) inHadoopsWords(operand string, err error) error {
	refused, ok := errors.AsType[*client.PathError](err)
	if !ok {
		return err
	}
	switch refused.Reason {
	case client.IsRoot:
		return fmt.Errorf("`%s': Cannot delete the root", operand)
	case client.NotFolder:
		return fmt.Errorf("`%s': Is not a directory", operand)
	case client.NotInBucket:
		return fmt.Errorf("`%s': Only what is inside the target's bucket can be moved there; use -cp", refused.Path)
	case client.IsFileAndFolder:
		return fmt.Errorf("`%s': Is both a file and a directory; remove what is in it first", s.shown(operand, refused.Path))
	case client.Exists:
		return fmt.Errorf("`%s': File exists", s.shown(operand, refused.Path))
	}
	return err
}

func (s *shell) isFolder(operand string, entry client.Entry) error {
	return fmt.Errorf("`%s': Is a directory", s.shown(operand, entry.Path))
}

func (s *shell) test(given switches, operand string) error {
	err := s.each(operand, func(entry client.Entry) error {
		if isFolder := entry.Kind == client.Folder; given["d"] && !isFolder || given["f"] && isFolder || given["s"] && entry.Size == 0 || given["z"] && entry.Size > 0 {
			return errNo
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return errNo
	}
	return err
}

// eachTarget visits what an operand matches, or names even if it does not exist.
func (s *shell) eachTarget(operand string, visit func(path string) error) error {
	paths, err := s.targets(operand)
	for i := 0; i < len(paths) && err == nil; i++ {
		err = visit(client.URL(paths[i]))
	}
	return err
}

func (s *shell) mkdir(given switches, operand string) error {
	return s.eachTarget(operand, func(path string) error {
		switch entry, err := s.files.Stat(s.ctx, path); {
		case err == nil && (!given["p"] || entry.Kind != client.Folder):
			return fs.ErrExist
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
		return s.files.MarkFolder(s.ctx, path) // without a marker, a -put to it in S3 would make a file of that name
	})
}

func (s *shell) touchz(_ switches, operand string) error {
	layout, err := s.layout()
	if err != nil {
		return err
	}
	return s.eachTarget(operand, func(path string) error {
		if entry, err := s.files.Stat(s.ctx, path); err == nil && (entry.Size > 0 || entry.Kind == client.Folder) {
			return fmt.Errorf("`%s': Not a zero-length file", operand)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return s.files.Write(s.ctx, strings.NewReader(""), path, layout)
	})
}

// eachOperand goes on after an operand that fails, and reports each failure.
func (s *shell) eachOperand(command string, operands []string, visit func(operand string) error) (failed error) {
	for _, operand := range operands {
		failed = cmp.Or(s.report(command, operand, visit(operand)), failed)
	}
	return failed
}

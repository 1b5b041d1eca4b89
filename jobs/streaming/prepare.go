package streaming

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mrw/internal/abspath"
	"mrw/jobs/subprocess"
	"mrw/wire"
)

// TakesSeveral reports whether a flag takes all the values up to the next flag.
func TakesSeveral(flag string) bool {
	return slices.Contains([]string{"input", "file", "cacheFile", "cacheArchive"}, flag)
}

// singleValued are the arguments of which Hadoop reads only the first.
var singleValued = []string{argOutput, argMapper, argCombiner, argReducer, argReducers, argPartitioner, argInputFormat, argOutputFormat, argIO}

// prepare gives each path an argument of its own, settles whatever depends on the
// submitter's machine, and turns properties into options.
func prepare(typed []wire.Arg, options *wire.Options) (args []wire.Arg, err error) {
	if options.SkipBad > 0 {
		return nil, invalid("streaming does not take --skip-bad, because a command cannot report which record is bad: make the command skip such records itself")
	}
	scripts := map[string]string{} // the shipped name of each -file, by its real path
	for _, arg := range typed {
		switch arg.Param {
		case argInput:
			for _, path := range subprocess.SplitPaths(arg.Text) {
				args = append(args, wire.Arg{Param: argInput, Text: path})
			}
		case argFile, argScript, argArchive:
			for _, item := range subprocess.SplitPaths(arg.Text) {
				file, link := subprocess.ShipArgs(arg.Param, item)
				if arg.Param == argScript {
					file.Param, scripts[realPath(file.Text)] = argFile, link.Text
				}
				args = append(args, file, link)
			}
		case argProperty, argVariable:
			args = append(args, wire.Arg{Param: arg.Param, Text: ExpandLocal(arg.Text)})
		default:
			if !slices.Contains(singleValued, arg.Param) || !slices.ContainsFunc(args, func(earlier wire.Arg) bool { return earlier.Param == arg.Param }) {
				args = append(args, arg)
			}
		}
	}
	for i, arg := range args {
		if arg.Param == argMapper || arg.Param == argCombiner || arg.Param == argReducer {
			args[i].Text = withShippedProgram(arg.Text, scripts)
		}
	}
	options.ShortPartNames = true
	given, err := propertiesOf(args)
	if err != nil {
		return nil, err
	}
	return args, given.Apply(options)
}

// realPath is empty for what is not on this machine.
func realPath(name string) string {
	absolute, _ := abspath.Of(name)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}

// withShippedProgram makes a command that starts with the path of a script run the shipped copy.
func withShippedProgram(command string, scripts map[string]string) string {
	words, _ := shellquote.Split(command) // configure refuses what cannot be split
	if len(words) == 0 || !strings.Contains(words[0], "/") {
		return command
	}
	path := realPath(words[0])
	if path == "" || scripts[path] == "" {
		return command
	}
	return shellquote.Join("./"+scripts[path]) + command[len(firstWord.FindString(command)):]
}

// Package exec is the job that runs copies of any program on the slots.
//
// It is built on the engine, not on the public API, because a program needs a working folder, and its output need not be pairs.
package exec

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mrw/jobs/engine"
	"mrw/jobs/subprocess"
	"mrw/wire"
)

// Job runs a program that need know nothing of MapReduce. Each copy of it is a map.
var Job = engine.Job{
	Name: "exec", Summary: "run copies of any program on the slots",
	Help: "Write the command after --. No shell runs it. Each copy finds its number in MRW_RANK, and the number of copies in MRW_SIZE.\n" +
		"Without --output, what a copy prints goes to its log.",
	Params: []engine.Param{
		{Name: argWord, Repeated: true},
		{Name: argTasks, Flags: []string{"tasks"}, Optional: true, Default: "1", Help: "how many copies to run"},
		{Name: argEach, Flags: []string{"each"}, Role: engine.Input, Optional: true, Help: "run a copy for each line, which replaces {} or else becomes the last argument"},
		{Name: argOutput, Flags: []string{"output", "o"}, Role: engine.Output, Optional: true, Help: "make each copy's standard output a part of this folder; - prints them"},
		{Name: argFile, Flags: []string{"files"}, Role: engine.Input, Optional: true, Repeated: true, Help: "files to put in each copy's folder: PATH[#NAME],..."},
		{Name: argArchive, Flags: []string{"archives"}, Role: engine.Input, Optional: true, Repeated: true, Help: "zip or tar files to unpack there: PATH[#NAME],..."},
		{Name: argTogether, Flags: []string{"together"}, Optional: true, Switch: true, Help: "start all copies at once, give each the addresses of all in MRW_PEERS, and restart all if one fails"},
		{Name: argBackups, Flags: []string{"backups"}, Optional: true, Switch: true, Help: "start a second attempt of a copy that lags"},
	},
	MayBeSilent: true,
	Prepare:     prepare,
	Bind: func(args []wire.Arg) (engine.Program, error) {
		c, err := configure(args)
		return c.drive, err
	},
}

// The names of the arguments.
const (
	argWord     = "COMMAND"
	argTasks    = "TASKS"
	argEach     = "LINES"
	argTogether = "TOGETHER"
	argBackups  = "BACKUPS"
	argOutput   = "OUT"
	argFile     = subprocess.ArgFile
	argArchive  = subprocess.ArgArchive
	argLink     = subprocess.ArgLink
)

// config is the parsed arguments of [Job].
type config struct {
	shipped           subprocess.Shipped
	words             []string
	tasks             int
	each              wire.Path
	hasOutput         bool
	together, backups bool
	lines             []string // those of the file that --each names
}

// prepare also ships a program that is named by a relative path, which could mean nothing else on a worker.
func prepare(typed []wire.Arg, options *wire.Options) (args []wire.Arg, err error) {
	for _, arg := range typed {
		if arg.Param != argFile && arg.Param != argArchive {
			args = append(args, arg)
			continue
		}
		for _, item := range subprocess.SplitPaths(arg.Text) {
			file, link := subprocess.ShipArgs(arg.Param, item)
			args = append(args, file, link)
		}
	}
	if program := args[0].Text; strings.Contains(program, "/") && !filepath.IsAbs(program) {
		top, _, _ := strings.Cut(filepath.Clean(program), "/")
		if info, err := os.Stat(program); err == nil && info.Mode().IsRegular() && !slices.Contains(args, wire.Arg{Param: argLink, Text: top}) {
			args[0].Text = "./" + info.Name()
			args = append(args, wire.Arg{Param: argFile, Text: program}, wire.Arg{Param: argLink, Text: info.Name()})
		}
	}
	c, err := configure(args)
	if err != nil {
		return nil, err
	} else if options.SkipBad > 0 || options.Reducers > 0 {
		return nil, invalid("exec takes neither --skip-bad nor --reducers")
	}
	options.FixedTasks, options.NoBackups = true, options.NoBackups || !c.backups
	if c.together {
		options.Together = c.tasks
	}
	return args, nil
}

func configure(args []wire.Arg) (*config, error) {
	c := new(config)
	given := map[string]string{}
	for _, arg := range args {
		if _, isRepeated := given[arg.Param]; isRepeated && (arg.Param == argEach || arg.Param == argOutput) {
			return c, invalid("exec takes one --each and one --output")
		}
		switch given[arg.Param] = arg.Text; arg.Param {
		case argWord:
			c.words = append(c.words, arg.Text)
		case argFile, argArchive, argLink:
			if err := c.shipped.Add(arg); err != nil {
				return c, err
			}
		}
	}
	c.each, c.hasOutput = wire.Path(given[argEach]), given[argOutput] != ""
	var errTogether, errBackups, errTasks error
	c.together, errTogether = strconv.ParseBool(cmp.Or(given[argTogether], "false"))
	c.backups, errBackups = strconv.ParseBool(cmp.Or(given[argBackups], "false"))
	c.tasks, errTasks = strconv.Atoi(cmp.Or(given[argTasks], "1"))
	switch _, hasTasks := given[argTasks]; {
	case errTogether != nil || errBackups != nil:
		return c, invalid("--together and --backups take no value")
	case errTasks != nil || c.tasks < 1 || c.tasks > wire.MaxMaps:
		return c, invalid("--tasks cannot be %q: write a whole number from 1 to %d", given[argTasks], wire.MaxMaps)
	case c.each != "" && (hasTasks || c.together):
		return c, invalid("--each runs a task for each line, and goes with neither --tasks nor --together")
	case c.together && c.backups:
		return c, invalid("tasks that run --together cannot have --backups")
	case c.together && c.tasks > wire.MaxTogether:
		return c, invalid("at most %d tasks can run --together", wire.MaxTogether)
	case c.words[0] == "":
		return c, invalid("the command is empty")
	case c.each != "":
		if _, err := withLine(c.words, ""); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (c *config) drive(d *engine.Driver) error {
	if c.each != "" {
		lines, err := readLines(d.Task, c.each)
		if err != nil {
			return err
		}
		c.lines, c.tasks = lines, len(lines)
	}
	if err := c.shipped.Check(d); err != nil {
		return err
	}
	_, err := d.Run(&engine.Step{Sources: []engine.Source{{Rows: int64(c.tasks), RowBytes: 1, OnePerMap: true}}, IsOutput: c.hasOutput, MapOnly: c.runCopy})
	return err
}

func invalid(format string, args ...any) error { return wire.Errorf(wire.ErrInvalid, format, args...) }

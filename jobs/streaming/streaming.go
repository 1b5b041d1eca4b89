// Package streaming is the job that runs programs written for Hadoop Streaming.
//
// It is built on the engine, not on the public API, because it deals only in
// bytes and needs what no Go job does: a working folder, and files as they are.
package streaming

import (
	"cmp"

	"mrw/jobs/engine"
	"mrw/jobs/subprocess"
	"mrw/wire"
)

// Job takes Hadoop's own flags.
var Job = engine.Job{
	Name: "streaming", Summary: "run programs that read and write lines, as Hadoop Streaming does",
	Help: "A command is split into words as a shell would, but no shell runs it. There is one reducer by default.",
	Params: []engine.Param{
		{Name: argInput, Flags: []string{"input"}, Role: engine.Input, Repeated: true, Help: "files, folders or patterns, separated by spaces or commas"},
		{Name: argOutput, Flags: []string{"output"}, Role: engine.Output, Help: "the folder to write"},
		optional(argMapper, "the mapper's command (default: cat)", "mapper"),
		optional(argCombiner, "the combiner's command", "combiner"),
		optional(argReducer, "the reducer's command, or NONE, or aggregate", "reducer"),
		optional(argReducers, "the number of reducers; 0 for none", "numReduceTasks"),
		{Name: argFile, Flags: []string{"files", "cacheFile"}, Role: engine.Input, Optional: true, Repeated: true,
			Help: "files to put in each task's folder: PATH[#NAME],..."},
		optional(argScript, "like -files, but a command may also name the file by its path on this machine", "file"),
		{Name: argArchive, Flags: []string{"archives", "cacheArchive"}, Role: engine.Input, Optional: true, Repeated: true,
			Help: "zip or tar files to unpack in each task's folder: PATH[#NAME],..."},
		optional(argVariable, "NAME=VALUE for the commands' environment", "cmdenv"),
		optional(argProperty, "a Hadoop property: NAME=VALUE", "D", "jobconf"),
		optional(argPartitioner, "KeyFieldBasedPartitioner or HashPartitioner", "partitioner"),
		optional(argInputFormat, "TextInputFormat, KeyValueTextInputFormat, NLineInputFormat, CombineTextInputFormat, "+
			"SequenceFileAsTextInputFormat or SequenceFileInputFormat", "inputformat"),
		optional(argOutputFormat, "TextOutputFormat or SequenceFileOutputFormat", "outputformat"),
		optional(argIO, "only text is supported", "io"),
		optional(argInputReader, "not supported, because it names a Java class", "inputreader"),
		optional(argConf, "not supported: pass the file's properties with -D", "conf"),
		optional("IGNORED", "accepted and ignored", "libjars", "mapdebug", "reducedebug"),
		{Name: "QUIET", Flags: []string{"verbose", "debug", "lazyOutput"}, Optional: true, Switch: true, Help: "accepted and ignored"},
	},
	Prepare: prepare,
	Bind: func(args []wire.Arg) (engine.Program, error) {
		c, err := configure(args)
		return c.drive, err
	},
}

// The names of the arguments.
const (
	argInput        = "IN"
	argOutput       = "OUT"
	argMapper       = "MAPPER"
	argCombiner     = "COMBINER"
	argReducer      = "REDUCER"
	argReducers     = "N"
	argFile         = subprocess.ArgFile
	argScript       = "FILE" // which prepare turns into argFile
	argArchive      = subprocess.ArgArchive
	argLink         = subprocess.ArgLink
	argVariable     = "VARIABLE"
	argProperty     = "PROPERTY"
	argPartitioner  = "PARTITIONER"
	argInputFormat  = "INPUTFORMAT"
	argOutputFormat = "OUTPUTFORMAT"
	argIO           = "IO"
	argInputReader  = "READER"
	argConf         = "XML"
)

func optional(name, help string, flags ...string) engine.Param {
	return engine.Param{Name: name, Flags: flags, Help: help, Optional: true, Repeated: true}
}

func (c *config) drive(d *engine.Driver) error {
	step := &engine.Step{Sources: []engine.Source{c.input.source}, IsOutput: true, KeepMapsWhole: c.keepMapsWhole, KeepReducesWhole: c.keepReducesWhole}
	step.Form.Sequence = c.sequenceOutput
	if c.mapOnly {
		step.MapOnly = c.mapToPart
	} else {
		step.Reducers = c.reducers(d.Task)
		step.Map = c.mapToShuffle
		step.Reduce = c.reduce
	}
	if err := c.shipped.Check(d); err != nil {
		return err
	}
	_, err := d.Run(step)
	return err
}

func (c *config) reducers(t *engine.Task) int {
	if c.mapOnly {
		return 0
	}
	return cmp.Or(t.Job.Options.Reducers, 1)
}

func invalid(format string, args ...any) error { return wire.Errorf(wire.ErrInvalid, format, args...) }

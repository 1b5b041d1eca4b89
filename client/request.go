package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"mrw/jobs"
	"mrw/jobs/engine"
	"mrw/wire"
)

// Request describes a job to run.
type Request struct {
	// Job names a compiled-in job. Own is instead one of this program's, which was passed to [ServeTasks].
	Job string
	Own *jobs.Job
	// Args are the job's operands. A path with no scheme is on this machine:
	// such an input is uploaded, and such an output is fetched.
	Args    []string
	Flags   []Flag
	Options Options
	// Binaries are builds of this program for workers on other platforms. For a compiled-in job they are builds of mrw.
	Binaries []string
	// OnStatus becomes the [Job.OnStatus] of the submitted job.
	OnStatus func(Status)
	// Stdout allows "-" as the output. [Job.Fetch] then writes the parts to it, with one header, and keeps no files.
	Stdout io.Writer
}

// Flag is one use of one of the job's own options. The name has no dashes, and a switch needs no value.
type Flag struct{ Name, Value string }

// Prepared is a request that has been checked. It can be submitted once.
type Prepared struct {
	ID JobID
	// Paths are the arguments that are paths. Before submission, an input's Path may be set to another file.
	Paths []PathArg

	job        wire.Job
	delivery   *delivery // of a plain output
	printedArg int       // the index of the argument that is "-", if the job's options say Concatenated
	compiledIn bool
	request    Request
	used       atomic.Bool
}

// PathArg is an input or the output of a job.
type PathArg struct {
	Text     string // as it was given
	Path     Path
	IsOutput bool
	IsPlain  bool // it was given with no scheme

	index int // in the job's arguments
}

// Prepare checks a request without a cluster, and makes its paths absolute. Its errors are of type [*UsageError].
func Prepare(request Request) (*Prepared, error) {
	definition, err := request.definition()
	if err != nil {
		return nil, err
	}
	if definition.MayBeSilent {
		request.Options.TaskTimeout = cmp.Or(request.Options.TaskTimeout, NoTaskTimeout)
	}
	id := wire.NewJobID()
	p := &Prepared{ID: id, job: wire.Job{ID: id, Name: definition.Name, Options: WithDefaults(request.Options), Submitter: thisUser()}}
	p.compiledIn, p.request = definition.CompiledIn, request
	if err := p.bind(definition); err != nil {
		return nil, usagef("%v", err)
	}
	p.job.Description = p.describe(definition)
	return p, nil
}

// bind matches the arguments to the job's parameters, and lets the job parse them.
func (p *Prepared) bind(definition *engine.Job) (err error) {
	job := &p.job
	job.Options.Env, job.Options.Concatenated, job.Options.Together = slices.Clone(job.Options.Env), false, 0
	params, err := definition.Match(len(p.request.Args))
	if err = cmp.Or(err, resolveEnv(job.Options.Env), checkOptions(job.Options)); err != nil {
		return err
	}
	for i, param := range params {
		job.Args = append(job.Args, wire.Arg{Param: param.Name, Text: p.request.Args[i]})
	}
	for _, flag := range p.request.Flags {
		i := slices.IndexFunc(definition.Params, func(param engine.Param) bool { return slices.Contains(param.Flags, flag.Name) })
		if i < 0 {
			return fmt.Errorf("%s has no option %q", job.Name, flag.Name)
		} else if definition.Params[i].Switch {
			flag.Value = cmp.Or(flag.Value, "true")
		}
		job.Args = append(job.Args, wire.Arg{Param: definition.Params[i].Name, Text: flag.Value})
	}
	if definition.Prepare != nil {
		if job.Args, err = definition.Prepare(job.Args, &job.Options); err != nil {
			return err
		}
	}
	for i, arg := range job.Args {
		param := definition.Param(arg.Param)
		if param.Role == engine.Plain {
			continue
		}
		path, err := ParsePath(arg.Text)
		if arg.Text == standardOutput && param.Role == engine.Output && p.request.Stdout != nil {
			job.Options.Concatenated, job.Args[i].Text, p.printedArg = true, string(path), i // until it is submitted
			continue
		} else if arg.Text == standardOutput && param.Role == engine.Output {
			err = errors.New("a job writes a folder, not standard output")
		}
		if err != nil {
			return fmt.Errorf("%s cannot be %q: %w", param.Label(), arg.Text, err)
		}
		p.Paths = append(p.Paths, PathArg{arg.Text, path, param.Role == engine.Output, !hasScheme.MatchString(arg.Text), i})
	}
	if p.applyPaths(); job.Output == "" && job.Options.MergesPartitions() {
		return errors.New("--add-partitions and --replace-partitions need an output folder")
	}
	_, err = definition.Bind(job.Args)
	return err
}

// CheckFits fails if the job's tasks run together, and the cluster's workers have too little room. It is for a cluster
// that no more will join. On any other, the job waits.
func (c *Client) CheckFits(ctx context.Context, p *Prepared) error {
	options := p.job.Options
	if options.Together == 0 {
		return nil
	}
	workers, err := c.Workers(ctx)
	var room int
	for _, w := range workers {
		if w.Memory >= options.TaskMemory && w.State != wire.Lost {
			room += w.Slots / options.SlotsPerTask(w.Slots, w.Memory)
		}
	}
	if err == nil && room < options.Together {
		err = usagef("%d tasks cannot run together, because the workers have room for %d: give them more slots", options.Together, room)
	}
	return err
}

// Options are the job's, as its own flags have changed them.
func (p *Prepared) Options() Options { return p.job.Options }

// Prints reports whether the job's output is "-". That is not among the paths.
func (p *Prepared) Prints() bool { return p.job.Options.Concatenated }

func (p *Prepared) applyPaths() {
	for _, arg := range p.Paths {
		p.job.Args[arg.index].Text = string(arg.Path)
		if arg.IsOutput {
			p.job.Output = arg.Path
		}
	}
}

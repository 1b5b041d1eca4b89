package cmd

import (
	"errors"
	"fmt"
	"math"
	"os"
	osuser "os/user"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"mrw/jobs/engine"
	"mrw/shuffle"
	"mrw/wire"
	"mrw/worker"
)

const jobArgsUsage = "JOB ARGS..."

// request is a job as the command line describes it.
type request struct {
	wire.Job
	paths     []pathArg
	stock     bool // every mrw has the job
	onCluster bool // that outlives the command
	asJSON    bool
	keep      keepsakes
	client    *wire.Client
}

type pathArg struct {
	index int
	role  engine.Role
	typed string
	path  wire.Path
	plain bool // typed with no scheme
}

func (r *request) flags() []cli.Flag {
	o := &r.Options
	o.TaskTimeout, o.Queue = 10*time.Minute, ownQueue()
	return []cli.Flag{
		option(&o.Reducers, "reducers", "write `N` parts", "one for each 128 MiB of input", between(1, wire.MaxReducers)),
		option(&o.SplitSize, "split-size", "give each map `SIZE` of input", "8 to 128 MiB, by the input's size", parseSize),
		toggle(&o.Overwrite, "overwrite", "replace an earlier job's output, once this job has succeeded"),
		option(&o.Timeout, "timeout", "fail the job if it takes longer than `TIME`", "none", parseDuration),
		option(&o.TaskTimeout, "task-timeout", "retry a task that makes no progress for `TIME`; 0 for never", "10m", parseTaskTimeout),
		option(&o.Compression, "shuffle-compression", "`WHEN` to use lz4 between workers: auto, on or off", "auto",
			oneOf(wire.CompressAuto, wire.CompressOn, wire.CompressOff)),
		option(&o.FanIn, "merge-fan-in", "merge at most `N` sorted runs at once", fmt.Sprint(shuffle.DefaultFanIn), between(2, 8192)),
		option(&o.Compress, "compress", "write the output as `FORMAT`: gzip, zstd, lz4 or deflate", "none", oneOf(wire.Gzip, wire.Zstd, wire.LZ4, wire.Deflate)),
		option(&o.SkipBad, "skip-bad", "skip up to `N` records that the job finds bad, and save them beside the output", "0", parseCount),
		toggle(&o.NoBackups, "no-backups", "start no second attempt of a task that lags"),
		option(&o.TaskRate, "task-rate", "let each task read and write at most `SIZE` a second, as for a demonstration", "no limit", parseSize),
		option(&o.TaskMemory, "task-memory", "give each attempt `SIZE` of memory, and kill one that takes more", "a slot's share, with no killing",
			atLeast(worker.MinTaskMemory, humanize.IBytes(worker.MinTaskMemory), parseSize)),
		replicasFlag(&o.Replicas),
		option(&o.Queue, "queue", "share the slots that the queue `NAME` gets", "your user name", parseQueue),
		option(&o.Priority, "priority", "weigh the job within its queue by `N`: low, normal, high, or -10 to 10", "normal", parsePriority),
		r.keep.reportFlag(), r.keep.profileFlag(o), jsonFlag(&r.asJSON),
	}
}

func ownQueue() wire.Queue {
	name := os.Getenv("USER")
	if self, err := osuser.Current(); err == nil {
		name = self.Username
	}
	return wire.Queue(name[:min(len(name), wire.MaxQueueBytes)])
}

func parseQueue(text string) (wire.Queue, error) {
	if len(text) > wire.MaxQueueBytes {
		return "", fmt.Errorf("a name has at most %d bytes", wire.MaxQueueBytes)
	}
	return parseText[wire.Queue](text)
}

func parsePriority(text string) (int, error) {
	if priority, named := wire.PriorityNamed(text); named {
		return priority, nil
	}
	priority, err := between(-wire.MaxPriority, wire.MaxPriority)(text)
	if err != nil {
		err = fmt.Errorf("%w, or low, normal or high", err)
	}
	return priority, err
}

func parseCount(text string) (int64, error) {
	n, err := between(0, math.MaxInt32)(text)
	return int64(n), err
}

func parseTaskTimeout(text string) (time.Duration, error) {
	timeout, err := parseDuration(text)
	if timeout > 0 && timeout < time.Second {
		err = fmt.Errorf("tasks report too seldom for less than %v", time.Second)
	}
	return timeout, err
}

// jobCommand completes a command that has a subcommand for each job.
func jobCommand(command *cli.Command, all []knownJob, action func(*cli.Context, *request) error) *cli.Command {
	r := new(request)
	var typed []wire.Arg
	command.ArgsUsage, command.Flags = jobArgsUsage, append(r.flags(), command.Flags...)
	command.UsageText = fmt.Sprintf("mrw %s JOB ARGS... [options]", command.Name)
	var common []string
	for _, flag := range command.Flags {
		common = append(common, flag.Names()...)
	}
	for _, job := range all {
		command.Subcommands = append(command.Subcommands, &cli.Command{
			Name: job.Name, Usage: job.Summary, Description: describe(job.Job), Flags: append(flagsOf(job.Job, common, &typed), command.Flags...),
			UsageText: fmt.Sprintf("mrw %s %s %s [options]", command.Name, job.Name, job.Usage()),
			Action: func(c *cli.Context) error {
				if err := r.bind(job, c.Args().Slice(), typed); err != nil {
					return usageError{err}
				}
				remove, err := r.spoolPipes(c.Context)
				defer remove()
				if err != nil {
					return err
				}
				return action(c, r)
			},
		})
	}
	return command
}

// bind checks the job's arguments, and makes its paths mean the same on any machine.
func (r *request) bind(job knownJob, operands []string, typed []wire.Arg) error {
	params, err := job.Match(len(operands))
	if err != nil {
		return err
	}
	for i, param := range params {
		r.Args = append(r.Args, wire.Arg{Param: param.Name, Text: operands[i]})
	}
	if r.Args = append(r.Args, typed...); job.Prepare != nil {
		if r.Args, err = job.Prepare(r.Args, &r.Options); err != nil {
			return err
		}
	}
	r.ID, r.Name, r.stock = wire.NewJobID(), job.Name, job.stock
	for i, arg := range r.Args {
		param := job.Param(arg.Param)
		if param.Role == engine.Plain {
			continue
		}
		path, err := parsePath(arg.Text)
		if arg.Text == "-" && param.Role == engine.Output {
			err = errors.New("a job writes a folder, not standard output")
		}
		if err != nil {
			return fmt.Errorf("%s cannot be %q: %w", param.Label(), arg.Text, err)
		}
		r.paths = append(r.paths, pathArg{i, param.Role, arg.Text, path, !hasScheme.MatchString(arg.Text)})
		if r.Args[i].Text = string(path); param.Role == engine.Output {
			r.Output = path
		}
	}
	_, err = job.Bind(r.Args)
	return err
}

var hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+]*://`)

func parsePath(text string) (wire.Path, error) {
	switch path := wire.Path(text); {
	case text == "":
		return "", errors.New("it is empty")
	case !hasScheme.MatchString(text):
		name, err := filepath.Abs(text)
		return wire.SchemeFile.Path(name), err
	case path.Scheme() == wire.SchemeS3 && path.Name() != "" && !strings.HasPrefix(path.Name(), "/"):
		return wire.SchemeS3.Path(path.Name()), nil
	case path.Scheme() == wire.SchemeS3:
		return "", errors.New("write s3://bucket/prefix")
	case path.Scheme() != wire.SchemeFile && path.Scheme() != wire.SchemeCluster:
		return "", fmt.Errorf("mrw has no %s:// storage", path.Scheme())
	case !strings.HasPrefix(path.Name(), "/"):
		return "", fmt.Errorf("write three slashes, as in %s:///%s", path.Scheme(), path.Name())
	default:
		return path.Scheme().Path(path.Name()), nil
	}
}

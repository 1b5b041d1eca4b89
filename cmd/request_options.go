package cmd

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"mrw/client"
	"mrw/jobs/engine"
	"mrw/shuffle"
	"mrw/wire"
	"mrw/worker"
)

func (r *request) flags() []cli.Flag {
	o := &r.Options
	return []cli.Flag{
		option(&o.Name, "name", "list the job as `NAME`", "the job's own", parseJobName),
		option(&o.Reducers, "reducers", "write `N` parts", "one for each 128 MiB of input", between(1, wire.MaxReducers)),
		option(&o.SplitSize, "split-size", "give each map `SIZE` of input", "8 to 128 MiB, by the input's size", parseSize),
		toggle(&o.Overwrite, "overwrite", "replace an earlier job's output, once this job has succeeded"),
		toggle(&o.AddPartitions, "add-partitions", "add the partitions that the job writes to those in the output, and fail if any exists"),
		toggle(&o.ReplacePartitions, "replace-partitions", "replace the partitions that the job writes, and keep the output's others"),
		skipTrashFlag(&o.SkipTrash),
		option(&o.Timeout, "timeout", "fail the job if it takes longer than `TIME`", "none", parseDuration),
		option(&o.TaskTimeout, "task-timeout", "retry a task that makes no progress for `TIME`; 0 for never", "10m", parseTaskTimeout),
		option(&o.Compression, "shuffle-compression", "`WHEN` to use lz4 between workers: auto, on or off", "auto",
			oneOf(wire.CompressAuto, wire.CompressOn, wire.CompressOff)),
		option(&o.FanIn, "merge-fan-in", "merge at most `N` sorted runs at once", fmt.Sprint(shuffle.DefaultFanIn), between(2, client.MaxFanIn)),
		option(&o.Compress, "compress", "write the output as `FORMAT`: gzip, zstd, lz4 or deflate", "none", oneOf(wire.Gzip, wire.Zstd, wire.LZ4, wire.Deflate)),
		option(&o.SkipBad, "skip-bad", "skip up to `N` records that the job finds bad, and save them beside the output", "0", parseCount),
		option(&o.Encoding, "encoding", "convert text input from the encoding `NAME`, such as windows-1252", "none", parseEncoding),
		&cli.GenericFlag{
			Name: "env", Usage: "give the driver and the tasks the variable `NAME[=VALUE]`, by default with its value here; may be repeated",
			Value: repeatable{add: func(variable string) { o.Env = append(o.Env, variable) }},
		},
		toggle(&o.FixedTasks, "fixed-tasks", "run one task for each split and each part, and neither divide nor merge them"),
		toggle(&o.NoBackups, "no-backups", "start no second attempt of a task that lags"),
		option(&o.TaskRate, "task-rate", "let each task read and write at most `SIZE` a second, as for a demonstration", "no limit", parseSize),
		option(&o.TaskMemory, "task-memory", "give each attempt `SIZE` of memory, and kill one that takes more", "a slot's share, with no killing",
			atLeast(worker.MinTaskMemory, humanize.IBytes(worker.MinTaskMemory), parseSize)),
		replicasFlag(&o.Replicas),
		option(&o.Queue, "queue", "share the slots that the queue `NAME` gets", "your user name", parseQueue),
		option(&o.Priority, "priority", "weigh the job within its queue by `N`: low, normal, high, or -10 to 10", "normal", parsePriority),
		r.artifacts.reportFlag(), r.artifacts.profileFlag(o), jsonFlag(&r.asJSON),
	}
}

// hideable are the common options that give way to a job's own of the same name. Any other such name is a mistake.
// Every new common option belongs here, as some user's job may have its name already.
var hideable = []string{"name", "encoding", "env", "add-partitions", "replace-partitions", "skip-trash", "fixed-tasks", "hosts", "slurm"}

func parseJobName(name string) (string, error) {
	if len(name) > wire.MaxJobNameBytes {
		return "", fmt.Errorf("it has more than %d bytes", wire.MaxJobNameBytes)
	}
	return parseText[string](name)
}

func parseEncoding(name string) (string, error) { return name, engine.CheckEncoding(name) }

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
	return cmp.Or(timeout, client.NoTaskTimeout), err
}

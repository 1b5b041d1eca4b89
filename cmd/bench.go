package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"mrw/bench/terasort"
	"mrw/client"
	"mrw/client/private"
	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/worker"
)

// benchOptions are those of every job that make sense for the sort.
var benchOptions = []string{"reducers", "split-size", "shuffle-compression", "task-memory", "queue", "priority", "report", "profile", "json"}

func benchCommand() *cli.Command {
	var r request
	var access credentials
	var config private.Config
	var size int64 = 1e9
	sort := &cli.Command{
		Name: "terasort", Usage: "time teragen, terasort and teravalidate on your cluster or, if there is none, a private one",
		Flags: slices.Concat(
			[]cli.Flag{option(&size, "size", "sort `SIZE` of rows", "1GB", atLeast(terasort.RowSize, "one row of 100 bytes", parseSize))},
			slices.DeleteFunc(r.flags(), func(flag cli.Flag) bool { return !slices.Contains(benchOptions, flag.Names()[0]) }),
			access.flags(), privateFlags(&config)),
	}
	sort.Action = withOperands(func(c *cli.Context) error {
		ctx, stop := catchHangup(c.Context)
		defer stop()
		benchmark := terasort.Benchmark{Rows: size / terasort.RowSize, Options: client.WithDefaults(r.Options)}
		if wantsPrivate := config.Workers != 0 || config.Dir != "" || config.Budget != (worker.Budget{}); wantsPrivate && access.masters != "" {
			return usagef("--workers, --slots, --memory and --dir are for a private cluster, and --master names another")
		} else if !wantsPrivate {
			if cluster, err := access.connectIfAny(ctx); err != nil {
				return err
			} else if cluster != nil {
				defer cluster.Close()
				return r.benchmark(ctx, cluster, benchmark, "your cluster")
			}
		}
		cluster, err := startPrivate(ctx, config, r.Options)
		if err != nil {
			return err
		}
		defer cluster.Stop()
		benchmark.InputReplicas = 1 // its workers share one disk
		return r.benchmark(ctx, cluster.Client, benchmark, "a private cluster")
	})
	return &cli.Command{Name: "bench", Usage: "measure a cluster", Subcommands: []*cli.Command{sort}}
}

func (r *request) benchmark(ctx context.Context, cluster *client.Client, benchmark terasort.Benchmark, whose string) error {
	workers, err := cluster.Workers(ctx)
	if err != nil {
		return err
	}
	workers = slices.DeleteFunc(workers, func(w wire.WorkerStatus) bool { return w.State != wire.Alive })
	fmt.Fprintf(os.Stderr, "bench: sorting %s on %s of %s\n", humanize.Bytes(uint64(benchmark.Rows*terasort.RowSize)),
		english.Plural(len(workers), "worker", ""), whose)
	benchmark.Client = cluster.RPC()
	for _, w := range workers {
		benchmark.Slots += w.Slots
	}
	benchmark.RunJob = func(submitted wire.Job) (client.Status, error) {
		if ctx.Err() != nil {
			return client.Status{}, context.Cause(ctx)
		}
		// The call is not interrupted, so that it is known whether there is a job to kill.
		if _, err := rpc.SubmitJob.Call(context.WithoutCancel(ctx), cluster.RPC(), submitted); err != nil {
			return client.Status{}, err
		}
		job := cluster.Job(submitted.ID)
		status, err := showProgress(ctx, job, job.WaitOrKill, nil)
		return status, reportFailure(err)
	}
	result, err := benchmark.Run(ctx)
	if result.Job != "" && ctx.Err() == nil {
		err = errors.Join(report(err), report(r.artifacts.save(ctx, cluster.RPC(), result.Job)))
	}
	if err != nil {
		return err
	} else if r.asJSON {
		return printJSON(result)
	}
	return printBenchmark(result)
}

func printBenchmark(result terasort.Result) error {
	err := printRows(false, "PHASE SECONDS THROUGHPUT", result.Phases, func(p terasort.Phase) []string {
		row := []string{p.Name, fmt.Sprintf("%7.2f", p.Seconds), ""}
		if p.Within != "" {
			row[0] = "  " + p.Name
		}
		if p.BytesPerSecond > 0 {
			row[2] = fmt.Sprintf("%8s/s", humanize.Bytes(uint64(p.BytesPerSecond)))
		}
		return row
	})
	c := result.Counters
	fmt.Printf("\nmaps:      %d node-local, %d rack-local, %d remote\n", c[wire.NodeLocalMaps], c[wire.RackLocalMaps], c[wire.RemoteMaps])
	fmt.Printf("shuffled:  %s, of which %s crossed between workers\n", humanize.Bytes(uint64(c[wire.ShuffleBytes])), humanize.Bytes(uint64(c[wire.ShuffleNetworkBytes])))
	fmt.Printf("valid:     %s rows are in order, with the input's checksum %s\n", humanize.Comma(result.Rows), result.Checksum)
	return err
}

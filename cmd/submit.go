package cmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"mrw/client"
	"mrw/wire"
)

// submitOptions are the options that `submit` has and `run` does not.
type submitOptions struct {
	access   credentials
	detach   bool
	binaries []string
}

// submitCommand parses the command line of `submit`, and leaves the rest to action.
func submitCommand(all []knownJob, action func(context.Context, *request, submitOptions) error) *cli.Command {
	var o submitOptions
	command := &cli.Command{
		Name: "submit", Usage: "run a job on a cluster",
		Flags: append(o.access.flags(), toggle(&o.detach, "detach", "print the job's ID and do not wait"), binariesFlag(&o.binaries, "workers")),
	}
	return jobCommand(command, all, func(c *cli.Context, r *request) error {
		r.Binaries = o.binaries
		return action(c.Context, r, o)
	})
}

func submit(ctx context.Context, r *request, o submitOptions) error {
	return r.withPrepared(ctx, func(prepared *client.Prepared) error {
		if r.prints && o.detach {
			return usagef("with --detach nobody would print the output: give a folder in place of -")
		} else if r.prints {
			var stop context.CancelFunc
			ctx, stop = catchHangup(ctx)
			defer stop()
		}
		if i := slices.IndexFunc(prepared.Paths, func(arg client.PathArg) bool { return arg.IsPlain && arg.IsOutput }); i >= 0 && o.detach {
			stored := wire.SchemeCluster.Path(prepared.Paths[i].Path.Base())
			return usagef("with --detach nobody would fetch the output: write it to %s, and later run `mrw fs get %[1]s %s`", stored, prepared.Paths[i].Text)
		}
		if o.detach && r.artifacts != (artifacts{}) {
			return usagef("with --detach nobody would save the report or the profiles: later, `mrw status ID --report FILE` saves a report")
		}
		cluster, err := o.access.connect()
		if err != nil {
			return err
		}
		defer cluster.Close()
		job, err := cluster.SubmitPrepared(ctx, prepared)
		if err != nil {
			return err
		} else if o.detach {
			fmt.Println(job.ID)
			return nil
		}
		return r.follow(ctx, cluster, job, true)
	})
}

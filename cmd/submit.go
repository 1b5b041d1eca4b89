package cmd

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"mrw/jobs/engine"
	"mrw/store"
	"mrw/wire"
)

func submitCommand(all []*engine.Job) *cli.Command {
	var access credentials
	var detach bool
	command := &cli.Command{
		Name: "submit", Usage: "run a job on a cluster",
		Flags: append(access.flags(), toggle(&detach, "detach", "print the job's ID and do not wait")),
	}
	return jobCommand(command, all, func(c *cli.Context, r *request) error {
		if len(r.plainPaths) > 0 {
			return usagef("submit needs paths that every worker sees: write %s", string(r.plainPaths[0]))
		}
		client, err := access.connect()
		if err != nil {
			return err
		}
		defer client.Close()
		if r.Output != "" {
			r.Scratch = store.ScratchBeside(r.Output, r.ID)
		} else if len(r.inputs) > 0 {
			r.Scratch = store.ScratchBeside(r.inputs[0], r.ID)
		}
		if !detach {
			return submitAndWatch(c.Context, client, r)
		}
		if _, err := wire.SubmitJob.Call(c.Context, client, r.Job); err != nil {
			return err
		}
		fmt.Println(r.ID)
		return nil
	})
}

// submitAndWatch kills the job if ctx ends, and still waits for it to be cleaned up.
func submitAndWatch(ctx context.Context, client *wire.Client, r *request) error {
	steady := context.WithoutCancel(ctx)
	if _, err := wire.SubmitJob.Call(steady, client, r.Job); err != nil {
		return err
	}
	steady, giveUp := context.WithCancelCause(steady)
	defer giveUp(nil)
	defer context.AfterFunc(ctx, func() {
		if _, err := wire.KillJob.Call(steady, client, r.ID); err != nil {
			giveUp(fmt.Errorf("%s may still be running: %w", r.ID, err))
		}
	})()
	return watch(steady, client, r.ID, r.asJSON)
}

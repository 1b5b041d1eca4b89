package cmd

import (
	"errors"

	"github.com/urfave/cli/v2"

	"mrw/bench/private"
	"mrw/jobs/engine"
	"mrw/store"
	"mrw/wire"
)

func runCommand(all []*engine.Job) *cli.Command {
	var config private.Config
	command := &cli.Command{
		Name: "run", Usage: "run a job on a private cluster on this machine",
		Flags: append([]cli.Flag{
			option(&config.Workers, "workers", "start `N` workers, which divide the machine's defaults", "2", between(1, 256)),
			option(&config.Dir, "dir", "keep scratch data in `DIR`", "$TMPDIR, or /var/tmp", parseText),
		}, budgetFlags(&config.Budget)...),
	}
	return jobCommand(command, all, func(c *cli.Context, r *request) error {
		cluster, err := private.Start(c.Context, config)
		if errors.Is(err, wire.ErrInvalid) {
			return usageError{err}
		} else if err != nil {
			return err
		}
		defer cluster.Stop()
		r.Scratch = wire.SchemeFile.Path(cluster.Folder.Join("scratch"))
		if r.Output != "" {
			r.Scratch = store.ScratchBeside(r.Output, r.ID)
		}
		return submitAndWatch(c.Context, cluster.Client, r)
	})
}

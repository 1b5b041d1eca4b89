package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"mrw/internal/nodedir"
	"mrw/wire"
	"mrw/worker"
)

func budgetFlags(budget *worker.Budget) []cli.Flag {
	return []cli.Flag{
		option(&budget.Slots, "slots", "run `N` tasks at once on a worker", "the cores, or fewer if memory is short", between(1, wire.MaxSlots)),
		option(&budget.Memory, "memory", "share `SIZE` of memory among a worker's slots", "half of the machine's", parseSize),
	}
}

func joinCommand() *cli.Command {
	var access credentials
	config := worker.Config{Rack: wire.DefaultRack}
	var log logOptions
	return &cli.Command{
		Name: "join", Usage: "start a worker, and join the cluster of any live member", ArgsUsage: "ADDRESS",
		Flags: slices.Concat([]cli.Flag{
			access.tokenFlag(),
			dirsOption(&config.Dirs, "keep data in `DIR`; give one for each disk", "~/.mrw/worker"),
			option(&config.Listen, "listen", "listen on `HOST:PORT`", "port 7071, or any if that is taken", addressWith(wire.DefaultWorkerPort)),
			option(&config.Advertise, "advertise", "tell peers to use `HOST:PORT`", "the address that reaches the cluster", parseAdvertised),
			option(&config.Name, "name", "call the worker `NAME`", "the host's name", parseText),
			option(&config.Rack, "rack", "say that the worker is in `RACK`", string(wire.DefaultRack), parseText),
			option(&config.Quota, "disk", "store at most `SIZE` of blocks", "nearly all of the free space", parseSize),
		}, budgetFlags(&config.Budget), log.flags()),
		Action: withOperands(func(c *cli.Context) (err error) {
			config.Log = log.logger()
			if config.Seed, err = wire.ParseMember(c.Args().First()); err != nil {
				return usageError{err}
			}
			if config.Budget, err = config.Budget.Complete(1); err != nil {
				return usageError{err}
			}
			if config.Token, err = access.token(); err != nil {
				return err
			}
			w, err := startWorker(c.Context, config)
			if c.Err() != nil && err != nil {
				return nil // it was stopped while it waited to join
			} else if err != nil {
				return err
			}
			defer w.Stop()
			select {
			case <-c.Done():
			case <-w.Drained():
				config.Log.Info("drained, and leaving")
			}
			return nil
		}),
	}
}

// startWorker lets several workers run on one machine with no options: the
// second takes the suffix "-2" for its folder and its name, and so on.
func startWorker(ctx context.Context, config worker.Config) (*worker.Worker, error) {
	host, _ := os.Hostname()
	name, host := config.Name, cmp.Or(host, "worker")
	if len(config.Dirs) > 0 {
		config.Name = cmp.Or(name, host)
		return worker.Start(ctx, config)
	}
	dir, err := nodedir.Default("worker")
	if err != nil {
		return nil, fmt.Errorf("%w: pass --dir", err)
	}
	for next, suffix := 2, ""; ; next, suffix = next+1, fmt.Sprint("-", next) {
		config.Dirs, config.Name = []string{dir + suffix}, cmp.Or(name, host+suffix)
		if w, err := worker.Start(ctx, config); !errors.Is(err, nodedir.ErrInUse) {
			return w, err
		}
	}
}

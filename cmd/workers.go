package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"mrw/client"
	"mrw/wire"
	"mrw/wire/rpc"
)

func workersCommand() *cli.Command {
	var asJSON, check bool
	command := &cli.Command{Name: "workers", Usage: "list a cluster's workers", Flags: []cli.Flag{
		jsonFlag(&asJSON), toggle(&check, "check", "list unreachable pairs, full or failed disks, and slow links"),
	}}
	command.Subcommands = []*cli.Command{setWorkerCommand(), forgetWorkerCommand()}
	return withClient(command, func(c *cli.Context, cluster *client.Client) error {
		if check {
			return checkWorkers(c.Context, cluster, asJSON)
		}
		workers, err := cluster.Workers(c.Context)
		if err != nil {
			return err
		}
		return printRows(asJSON, "NAME RACK STATE BUSY SLOTS MEMORY ADDRESS VERSION NOTE", workers, workerCells)
	})
}

func workerCells(w wire.WorkerStatus) []string {
	notes := troubleNotes(w.Troubles)
	if !w.Until.IsZero() {
		notes = slices.Insert(notes, 0, strings.TrimSuffix(fmt.Sprintf("until %s: %s", w.Until.Local().Format(time.DateTime), w.Reason), ": "))
	}
	return []string{
		w.Name, string(w.Rack), string(w.State), fmt.Sprint(w.Busy), fmt.Sprint(w.Slots), humanize.IBytes(uint64(w.Memory)), string(w.Address),
		cmp.Or(w.Version, "-"), strings.Join(notes, "; "),
	}
}

func setWorkerCommand() *cli.Command {
	var slots int
	command := &cli.Command{Name: "set", Usage: "change a running worker, until it is restarted", ArgsUsage: "NAME", Flags: []cli.Flag{
		option(&slots, "slots", "run `N` tasks at once, which share the same memory", "", between(1, wire.MaxSlots)),
	}}
	return clientCommand(command, func(c *cli.Context, client *rpc.Client) error {
		if slots == 0 {
			return usagef("set needs --slots N")
		}
		worker, err := findWorker(c.Context, client, c.Args().First())
		if err == nil {
			_, err = rpc.SetSlots.Call(c.Context, client, wire.SlotsRequest{Worker: worker.ID, Slots: slots})
		}
		return err
	})
}

func forgetWorkerCommand() *cli.Command {
	command := &cli.Command{Name: "forget", Usage: "stop listing a worker that will not come back", ArgsUsage: "NAME"}
	return clientCommand(command, func(c *cli.Context, client *rpc.Client) error {
		named, err := workersCalled(c.Context, client, c.Args().First())
		if err != nil {
			return err
		}
		// A machine that was set up anew is a new worker with the old name, and that one must stay.
		gone := slices.DeleteFunc(slices.Clone(named), func(w wire.WorkerStatus) bool { return w.State.Connected() })
		if len(gone) == 0 {
			gone = named // for the master's refusal
		}
		for i := 0; i < len(gone) && err == nil; i++ {
			_, err = rpc.ForgetWorker.Call(c.Context, client, gone[i].ID)
		}
		return err
	})
}

// workersCalled takes a name or, since those need not be unique, an address or an ID. Finding none is an error.
func workersCalled(ctx context.Context, client *rpc.Client, name string) ([]wire.WorkerStatus, error) {
	workers, err := rpc.ListWorkers.Call(ctx, client, wire.None{})
	workers = slices.DeleteFunc(workers, func(w wire.WorkerStatus) bool {
		return w.Name != name && string(w.ID) != name && !slices.Contains(w.Address.Candidates(), name)
	})
	if err == nil && len(workers) == 0 {
		err = fmt.Errorf("no worker is called %q: see `mrw workers`", name)
	}
	return workers, err
}

// findWorker leaves out the workers that are lost or drained.
func findWorker(ctx context.Context, client *rpc.Client, name string) (wire.WorkerStatus, error) {
	workers, err := workersCalled(ctx, client, name)
	workers = slices.DeleteFunc(workers, func(w wire.WorkerStatus) bool { return w.State == wire.Lost || w.State == wire.Drained })
	switch {
	case err != nil:
		return wire.WorkerStatus{}, err
	case len(workers) == 0:
		return wire.WorkerStatus{}, fmt.Errorf("no live worker is called %q: see `mrw workers`", name)
	case len(workers) > 1:
		return wire.WorkerStatus{}, fmt.Errorf("%d workers are called %q: give one's address instead", len(workers), name)
	}
	return workers[0], nil
}

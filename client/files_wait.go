package client

import (
	"context"
	"time"

	"mrw/internal/wait"
	"mrw/wire"
	"mrw/wire/rpc"
)

// pollInterval is how often a wait asks the master.
const pollInterval = 250 * time.Millisecond

// AwaitReports waits until there are no [Files.UnreportedBlocks].
func (f *Files) AwaitReports(ctx context.Context) error {
	return wait.Poll(ctx, pollInterval, func() (bool, error) {
		blocks, err := f.UnreportedBlocks(ctx)
		return blocks == 0 || err != nil, err
	})
}

// AwaitBalance has the master look at the workers' shares, and waits until it finds nothing left to move.
// Meanwhile it calls onStatus a few times a second.
func (f *Files) AwaitBalance(ctx context.Context, onStatus func(wire.Balancing)) (result wire.BalanceResult, _ error) {
	query := wire.BalancingQuery{LookAgain: true}
	err := wait.Poll(ctx, pollInterval, func() (bool, error) {
		status, err := rpc.GetBalancing.Call(ctx, f.master, query)
		switch {
		case err != nil:
			return true, err
		case status.Off:
			return true, wire.Errorf(wire.ErrInvalid, "the master runs with --no-balancing, so no block moves: start it without that option")
		case status.Foreign > 0:
			return true, wire.Errorf(wire.ErrInvalid, "no block moves while workers keep blocks that the master does not know: see `mrw fs fsck`")
		}
		onStatus(status)
		query.LookAgain, result = false, status.Result
		return result != wire.NotBalanced, nil
	})
	return result, err
}

// AwaitReplicas waits until every block of a stored file has just the replicas that the file wants.
// It fails if there are too few workers for that, or if a block is lost.
func (f *Files) AwaitReplicas(ctx context.Context, name string) error {
	path, err := parseClusterPath(name)
	if err != nil {
		return err
	}
	return wait.Poll(ctx, pollInterval, func() (bool, error) {
		file, err := f.store.Stat(ctx, path)
		if err != nil || file.Layout == nil {
			return true, err
		}
		done := true
		for _, block := range file.Layout.Blocks {
			if !block.Readable() && !block.Away {
				return true, wire.Errorf(wire.ErrMissing, "%s has a missing block: see `mrw fs fsck`", path)
			}
			done = done && len(block.Replicas) == file.Layout.Replicas && !block.Replicas[len(block.Replicas)-1].Corrupt
		}
		if done {
			return true, nil
		}
		err = f.checkEnoughWorkers(ctx, path, file.Layout.Replicas)
		return err != nil, err
	})
}

func (f *Files) checkEnoughWorkers(ctx context.Context, path Path, replicas int) error {
	disks, err := f.Disks(ctx)
	workers := 0
	for _, disk := range disks {
		if (disk.State.Connected() || disk.State == wire.Joining) && disk.Failure == "" {
			workers++
		}
	}
	if err == nil && workers < replicas {
		return wire.Errorf(wire.ErrInvalid, "%s is set to %d replicas, and only %d can be made until more workers join", path, replicas, workers)
	}
	return err
}

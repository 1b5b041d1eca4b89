package deploy

import (
	"context"
	"errors"
	"slices"
	"time"

	"mrw/wire"
	"mrw/wire/rpc"
)

const (
	// handOverTimeout bounds each wait of a hand-over. If one times out, running jobs only have to repeat some work.
	handOverTimeout = 30 * time.Second
	// maintenanceTime is how long a worker's blocks are not copied while it restarts.
	maintenanceTime = handOverTimeout + stopTimeout + joinTimeout
)

// handOver puts a worker in maintenance before it is restarted, and waits for its attempts to end.
// If that fails, the restart goes ahead, and jobs repeat the work that they lose.
func (n node) handOver(ctx context.Context, r request, l launch) {
	var self wire.WorkerStatus
	var others []wire.WorkerStatus
	if pollFor(ctx, handOverTimeout, func(ctx context.Context) (done bool, err error) { // a master may have just restarted
		self, others, err = n.findWorker(ctx, r, l)
		return err == nil || self.State == wire.Maintenance, err
	}) != nil {
		return
	}
	isAlike := func(w wire.WorkerStatus) bool { return w.Version == self.Version && w.Platform == self.Platform }
	if self.Version != wire.Version && !slices.ContainsFunc(others, isAlike) {
		// Unless the last worker of a version has stored its binary, compiled-in jobs start over.
		_ = pollFor(ctx, handOverTimeout, func(ctx context.Context) (bool, error) {
			jobs, err := ask(ctx, r, rpc.ListJobs, wire.None{})
			if err == nil && slices.ContainsFunc(jobs, func(job wire.JobStatus) bool { return !job.State.Ended() }) {
				_, err = ask(ctx, r, rpc.StatFile, wire.StatQuery{Name: self.Binary.Path().Name()})
			}
			return err == nil, err
		})
	}
	_ = pollFor(ctx, handOverTimeout, func(ctx context.Context) (bool, error) {
		status, err := ask(ctx, r, rpc.DrainWorker, wire.DrainRequest{Worker: self.ID, For: maintenanceTime})
		return err == nil && status.Attempts == 0, err
	})
}

// awaitDeparture waits for the leader to notice that a worker has stopped, or the old process would pass for the new one.
func (n node) awaitDeparture(ctx context.Context, r request, l launch) {
	_ = pollFor(ctx, handOverTimeout, func(ctx context.Context) (bool, error) {
		_, _, err := n.findWorker(ctx, r, l)
		return errors.Is(err, errNotListed), err
	})
}

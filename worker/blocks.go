package worker

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/time/rate"

	"mrw/store/blocks"
	"mrw/wire"
	"mrw/wire/rpc"
)

const (
	// Repair takes about half of a gigabit link, and leaves the rest to jobs.
	repairBytesPerSecond = 64 << 20
	// Balancing is in no hurry. It has a limiter of its own, so that repair never queues behind it.
	balancingBytesPerSecond = 16 << 20
)

// runBlockOrders carries out the master's orders about blocks until ctx ends. They
// have a queue of their own, so that a slow disk delays no task.
func (s *session) runBlockOrders(ctx context.Context, orders *rpc.Outbox[wire.BlockCommand]) {
	var jobs sync.WaitGroup
	defer jobs.Wait()
	w := s.worker
	source := &blocks.Source{Peers: w.peers, Suspect: blocks.TellMaster(s.mux)}
	repair, balancing := blocks.NewRateLimiter(repairBytesPerSecond), blocks.NewRateLimiter(balancingBytesPerSecond)
	suspects := rpc.NewOutbox[wire.BlockID]()
	jobs.Go(func() {
		for batch := range suspects.Batches(ctx) {
			verified := map[wire.BlockID]bool{} // many readers may complain of one block
			for _, id := range batch {
				if !verified[id] {
					verified[id] = true
					w.blocks.Verify(ctx, id, blocks.NewRateLimiter(rate.Inf))
				}
			}
		}
	})

	for batch := range orders.Batches(ctx) {
		for _, order := range batch {
			switch {
			case ctx.Err() != nil:
			case order.Delete != nil:
				if err := w.blocks.Delete(*order.Delete); err != nil {
					w.config.Log.Warn("cannot delete a block", "error", err)
				}
			case order.Verify != nil:
				suspects.Post(*order.Verify)
			case order.Copy != nil:
				pace := repair
				if order.Copy.Balancing {
					pace = balancing
				}
				jobs.Go(func() {
					if err := w.blocks.Copy(ctx, source, *order.Copy, pace); err != nil && ctx.Err() == nil {
						w.config.Log.Warn("cannot copy a block", "block", order.Copy.Block.ID, "error", err)
						w.blocks.Announce(wire.BlockReport{CopyFailed: &order.Copy.Block.ID, Unrecoverable: errors.Is(err, wire.ErrMissing)})
					}
				})
			case order.Foreign > 0:
				w.config.Log.Warn("keeping blocks that are newer than the master's namespace: its folder may be an old copy", "blocks", order.Foreign)
			}
		}
	}
}

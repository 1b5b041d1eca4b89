package remote

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Each runs step for up to atOnce machines at a time, and calls failed for each one on which it fails. A failure
// does not stop the others. Once ctx has ended, no more steps start and no more failures are reported.
func Each[Machine any](ctx context.Context, machines []Machine, atOnce int, step func(Machine) error, failed func(Machine, error)) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, machine := range machines {
		group.Go(func() error {
			if ctx.Err() == nil {
				if err := step(machine); err != nil && ctx.Err() == nil {
					failed(machine, err)
				}
			}
			return nil
		})
	}
	_ = group.Wait() // no goroutine returns an error
}

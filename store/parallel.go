package store

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"
)

// parallelRequests hides S3's latency, and stays far below its 3,500 writes a second.
const parallelRequests = 32

// inParallelRequests calls do for each item, and stops at the first error.
func inParallelRequests[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for i := 0; i < len(items) && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return do(groupCtx, items[i]) })
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

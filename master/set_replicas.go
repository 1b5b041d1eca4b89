package master

import (
	"context"
	"errors"

	"mrw/master/namespace"
	"mrw/wire"
)

// maxMoveRounds bounds how often setReplicas follows moves. Each round is far shorter than the last, unless moves never stop.
const maxMoveRounds = 16

// setReplicas changes a file or a folder, and then whatever was moved within the folder between two pages.
func (f *files) setReplicas(ctx context.Context, request wire.ReplicasRequest) (wire.None, error) {
	var moves *namespace.Moves
	f.update(func() { moves = f.ns.WatchMoves(request.Name) })
	defer f.update(func() { f.ns.StopWatching(moves) })
	if pages, err := f.setReplicasInPages(ctx, request); err != nil || pages == 1 {
		return wire.None{}, err
	}
	for range maxMoveRounds {
		var moved []string
		if f.update(func() { moved = moves.Take() }); len(moved) == 0 {
			return wire.None{}, nil
		}
		for _, name := range moved {
			// With the call's ID, which is in ctx, the namespace would take this for a repeat.
			_, err := f.setReplicasInPages(context.Background(), wire.ReplicasRequest{Name: name, Replicas: request.Replicas})
			if err != nil && !errors.Is(err, wire.ErrNotFound) {
				return wire.None{}, err
			}
		}
	}
	return wire.None{}, wire.Errorf(wire.ErrInvalid, "files keep being moved within %s, so some may have been missed: run this again once that has stopped",
		wire.SchemeCluster.Path(request.Name))
}

// setReplicasInPages logs a page at a time, so that other changes need not wait for all of a large folder.
func (f *files) setReplicasInPages(ctx context.Context, request wire.ReplicasRequest) (pages int, _ error) {
	page := namespace.SetReplicas{ReplicasRequest: request, Limit: pageSize}
	for pages = 1; ; pages++ {
		result, err := f.change(ctx, namespace.Operation{SetReplicas: &page}, nil)
		if page.From = result.Next; err != nil || page.From == "" {
			return pages, err
		}
	}
}

package master

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"mrw/master/namespace"
	"mrw/store"
	"mrw/wire"
)

// standing is a master's part in a change of [wire.Generation]. It is empty otherwise.
type standing string

const (
	claimant standing = "claimant" // restored or recovered, and yet to start
	replaced standing = "replaced" // it has heard of a newer generation
)

// Recover makes the master of a folder its cluster's only one, for when the others are gone for good.
func Recover(folder *store.NodeFolder) error {
	s, err := openStorage(folder, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer s.close()
	if !s.used {
		return fmt.Errorf("%s has no log", folder.Path)
	}
	self, err := readIdentity(folder)
	if err != nil {
		return err
	}
	if err := s.secede(&state{ns: namespace.New()}); err != nil {
		return err
	}
	self.Standing = claimant
	return self.save(folder)
}

// claim starts a new generation, unless the cluster has a leader. Otherwise someone who
// only tries out a backup would take a live cluster back to it.
func (m *Master) claim(ctx context.Context, self identity) (identity, error) {
	lineage := wire.NewLineage(self.Generation, nil)
	if peers := store.Peers(m.config.Folder.Path); len(peers) > 0 {
		asking, cancel := context.WithTimeout(ctx, linkTimeout)
		defer cancel()
		dialer := wire.NewDialer(m.config.Token, self.Cluster).Of(lineage)
		if leader, err := wire.NewLocator(dialer, peers...).Dial(asking, wire.ServiceClient); err == nil {
			leader.Close()
			return self, fmt.Errorf("the cluster still has a leader, at %s: stop its masters if this one is to replace them", leader.RemoteAddr())
		} else if ctx.Err() != nil {
			return self, context.Cause(ctx)
		}
	}
	self.Generation = lineage.Newest().Next()
	self.Standing = ""
	return self, self.save(m.config.Folder)
}

var errReplaced = errors.New("a master that was restored or recovered has replaced this one: " +
	"to join it, start from an empty --dir; to undo that, stop it and run `mrw master recover` here")

// giveWay stops the master for good.
func (m *Master) giveWay(successor wire.Generation) {
	if folder := m.config.Folder; folder != nil {
		_ = identity{Cluster: m.identity.Cluster, Generation: successor, Standing: replaced}.save(folder) // failing that, it is told again
	}
	m.stop(errReplaced)
}

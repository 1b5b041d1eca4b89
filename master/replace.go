package master

import (
	"context"
	"fmt"
	"slices"

	"mrw/internal/nodedir"
	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/wire/transport"
)

// A master replaces the cluster's other masters by telling the cluster's nodes a newer generation. A restore or a
// recovery allows that to the next run of the master, and only if that run meets a worker and no master.
//
// Until then the master is isolated: it calls no former node, and refuses those that call it.
// That is saved before the run begins, so a master that is stopped while it is isolated stays so.

var (
	errIsolated = wire.Errorf(wire.ErrUnavailable,
		"it was restored or recovered, and has not replaced the cluster's masters: to replace them, stop them and it, and run `mrw master recover` on its folder")
	errLookingForMasters = wire.Errorf(wire.ErrUnavailable, "it was restored or recovered, and is checking that the cluster has no other master")
)

func (m *Master) isIsolated() bool { return m.generations.Newest() == wire.Isolated }

// beginFirstRun uses up the permission that a restore or a recovery has left in the folder.
func (m *Master) beginFirstRun(self identity) (identity, error) {
	m.callers = make(chan wire.Generation, 1)
	return self.with(isolated), self.with(isolated).save(m.config.Folder)
}

// replaceMasters ends the isolation of a first run now, or else when a node of the cluster calls.
func (m *Master) replaceMasters(ctx context.Context) error {
	if err := m.beginGeneration(ctx); err != nil || !m.isIsolated() {
		return err
	}
	m.config.Log.Warn("no worker of the cluster answers; this master replaces the former masters only if one joins it before it is stopped")
	m.running.Go(func() {
		select {
		case <-m.life.Done():
		case caller := <-m.callers:
			if err := m.beginGeneration(m.life, caller); err != nil {
				m.stop(err)
			}
		}
	})
	return nil
}

// beginGeneration takes a generation above those of the callers and of the workers that answer, if there are any.
func (m *Master) beginGeneration(ctx context.Context, callers ...wire.Generation) error {
	self := m.identity.with("")
	heard, err := m.findWorkers(ctx, self)
	if heard = append(heard, callers...); err != nil || len(heard) == 0 {
		return err
	}
	self.Generation = max(self.Generation, slices.Max(heard)).Next()
	if err := self.save(m.config.Folder); err != nil {
		return err
	}
	m.generations.Begin(self.Generation)
	m.config.Log.Info("this master has replaced the former masters")
	return nil
}

// findWorkers returns the generations of the workers that answer, or an error if a master does.
func (m *Master) findWorkers(ctx context.Context, self identity) ([]wire.Generation, error) {
	nodes, err := findNodes(ctx, m.config.Folder, m.config.Token, self.Cluster, m.storage.id)
	if err == nil && nodes.master != nil {
		err = fmt.Errorf("%w: %s", nodes.master, howToReturn)
	}
	return nodes.generations, err
}

// checkOutOfReach refuses to start an isolated master beside the cluster, which it could not serve.
func (m *Master) checkOutOfReach(ctx context.Context, self identity) error {
	generations, err := m.findWorkers(ctx, self)
	if err != nil {
		return err
	} else if slices.ContainsFunc(generations, func(g wire.Generation) bool { return g != wire.Isolated }) {
		return fmt.Errorf("this master was restored or recovered, and has not replaced the cluster's masters: %s", howToReturn)
	}
	m.config.Log.Warn("this master has not replaced the cluster's masters, and refuses their workers until `mrw master recover` is run on its folder")
	return nil
}

// admit is the port's check of each node that calls.
func (m *Master) admit(caller wire.Generation) error {
	switch {
	case !m.isIsolated() || caller == wire.Isolated:
		return nil
	case m.callers == nil:
		return errIsolated
	}
	select {
	case m.callers <- caller:
	default: // another has called first
	}
	return errLookingForMasters
}

// checkNoOlderLeader keeps a master that won over only some workers from deposing masters that have gone on since.
func (m *Master) checkNoOlderLeader(ctx context.Context, self identity) error {
	ctx, cancel := context.WithTimeout(ctx, peerTimeout)
	defer cancel()
	peers := nodedir.Peers(m.config.Folder.Path)
	if len(peers) == 0 {
		return nil
	}
	leader, err := rpc.NewLocator(transport.NewDialer(m.config.Token, self.Cluster), peers...).Dial(ctx, transport.ServiceClient)
	if err != nil {
		return nil // no leader answers
	}
	defer leader.Close()
	if leader.Generation < self.Generation {
		return fmt.Errorf("this master was restored or recovered, and one from before that leads at %s: stop whichever is not wanted", leader.RemoteAddr())
	}
	return nil
}

package master

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"mrw/internal/nodedir"
	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/wire/transport"
)

// A master replaces the cluster's other masters by telling the cluster's nodes a newer generation. A restore or a
// recovery allows that to the next run of the master, and only if that run meets a worker and no master.
//
// Until then the master is isolated: it calls no former node, and refuses those that call it. Its folder says so
// from before the run begins until a node has taken on the new generation. So no later run can be the first to tell it.

var (
	errIsolated = wire.Errorf(wire.ErrUnavailable,
		"it was restored or recovered, and has not replaced the cluster's masters: to replace them, stop them and it, and run `mrw master recover` on its folder")
	errLookingForMasters = wire.Errorf(wire.ErrUnavailable, "it was restored or recovered, and is checking that the cluster has no other master")
)

// firstRun is the state of the one run that may replace the masters.
type firstRun struct {
	callers    chan transport.Caller
	generation atomic.Int64 // the new one, or zero
	saved      sync.Once
}

func (m *Master) isIsolated() bool { return m.generations.Newest() == wire.Isolated }

// beginFirstRun uses up the permission that a restore or a recovery has left in the folder.
func (m *Master) beginFirstRun(self identity) (identity, error) {
	m.firstRun = &firstRun{callers: make(chan transport.Caller, 1)}
	return self.with(isolated), self.with(isolated).save(m.config.Folder)
}

// replaceMasters ends the isolation of a first run now, or else when a node of the cluster calls.
func (m *Master) replaceMasters(ctx context.Context) error {
	heard, err := m.findWorkers(ctx, m.identity, nil)
	if err != nil {
		return err
	} else if len(heard) > 0 {
		m.beginGeneration(heard)
		return nil
	}
	m.config.Log.Warn("no worker of the cluster answers; this master replaces the former masters only if one of their workers joins it before it is stopped")
	m.running.Go(func() {
		select {
		case <-m.life.Done():
		case caller := <-m.firstRun.callers:
			if heard, err := m.findWorkers(m.life, m.identity, caller.Peers); err != nil {
				m.stop(err)
			} else {
				m.beginGeneration(append(heard, caller.Generation))
			}
		}
	})
	return nil
}

func (m *Master) beginGeneration(heard []wire.Generation) {
	next := max(m.identity.Generation, slices.Max(heard)).Next()
	m.firstRun.generation.Store(int64(next))
	m.generations.Begin(next)
}

// findWorkers returns the generations of the workers that answer, or an error if a master does.
func (m *Master) findWorkers(ctx context.Context, self identity, morePeers []wire.Address) ([]wire.Generation, error) {
	nodes, err := findNodes(ctx, m.config.Token, self.Cluster, append(nodedir.Peers(m.config.Folder.Path), morePeers...))
	if err == nil && nodes.master != nil {
		err = fmt.Errorf("%w: %s", nodes.master, howToReturn)
	}
	return nodes.generations, err
}

// checkOutOfReach refuses to start an isolated master beside the cluster, which it could not serve.
func (m *Master) checkOutOfReach(ctx context.Context, self identity) error {
	if workers, err := m.findWorkers(ctx, self, nil); err != nil {
		return err
	} else if len(workers) > 0 {
		return fmt.Errorf("this master was restored or recovered, and has not replaced the cluster's masters: %s", howToReturn)
	}
	m.config.Log.Warn("this master has not replaced the cluster's masters, and refuses their workers until `mrw master recover` is run on its folder")
	return nil
}

// admit is the port's check of each node that calls.
func (m *Master) admit(caller transport.Caller) error {
	switch {
	case caller.Generation == wire.Isolated:
		return nil
	case !m.isIsolated():
		return m.confirmGeneration(caller.Generation)
	case m.firstRun == nil:
		return errIsolated
	}
	select {
	case m.firstRun.callers <- caller:
	default: // another has called first
	}
	return errLookingForMasters
}

// confirmGeneration saves the new generation when the first node calls with it, and before that node is served.
func (m *Master) confirmGeneration(ofCaller wire.Generation) error {
	if m.firstRun == nil || ofCaller == 0 || int64(ofCaller) != m.firstRun.generation.Load() {
		return nil
	}
	m.firstRun.saved.Do(func() {
		if err := (identity{Cluster: m.identity.Cluster, Generation: ofCaller}).save(m.config.Folder); err != nil {
			m.stop(err)
		} else {
			m.config.Log.Info("this master has replaced the former masters")
		}
	})
	return context.Cause(m.life)
}

// checkTakesMasters refuses a member of an isolated master. A master that joined it would be deposed by its new generation.
func checkTakesMasters(member *transport.Conn) error {
	if member.Generation != wire.Isolated {
		return nil
	}
	return fmt.Errorf("the master behind %s was restored or recovered, and takes no other masters until one of the cluster's former workers has joined it", member.RemoteAddr())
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

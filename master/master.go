// Package master is the node that decides. It never touches a record or runs job
// code. The decisions are made in the pure packages below it, to which this one
// gives a clock, sockets and a log.
//
// All of a cluster's masters keep the log. Whatever else a master knows belongs to its
// leadership, one term as the leader, and is rebuilt by the next from the workers' reports.
package master

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"mrw/internal/nodedir"
	"mrw/wire"
	"mrw/wire/gossip"
	"mrw/wire/transport"
)

// Config is how a master is started.
type Config struct {
	Token     transport.Token
	Folder    *nodedir.Dir // if nil, nothing outlives the process
	Listen    wire.Address
	Advertise wire.Address
	Join      wire.Address // of any live member, to add this master to its cluster
	// Peers lists all the masters, this one as Advertise has it. It takes the place of Join; see peers.go.
	Peers []wire.Address
	// RepairDelay is how long a worker may be away before its blocks are copied
	// again, and how long workers have to report to a new leader.
	RepairDelay time.Duration
	KeepTrash   time.Duration
	NoBalancing bool
	Log         *slog.Logger

	rejoinTimeout time.Duration // for tests
}

// DefaultRepairDelay outlasts a worker's restart. A longer absence costs only copies that are later trimmed.
const DefaultRepairDelay = 30 * time.Second

// Master is a running master.
type Master struct {
	Address      wire.Address // as advertised
	LocalAddress wire.Address // for this machine

	config      Config
	identity    identity // as it started
	generations *transport.GenerationTracker
	firstRun    *firstRun // nil unless this run may replace the masters
	storage     *storage
	state       *state
	raftLog     *raftLog
	started     chan struct{} // closed once raft has started
	soughtPeers atomic.Bool   // that the folder remembers
	gossip      *gossip.Gossip
	leadership  atomic.Pointer[leadership] // nil unless it leads
	life        context.Context
	stop        context.CancelCauseFunc
	running     sync.WaitGroup
}

// Start returns once the master is one of its cluster's. If it is the only one, it then leads.
func Start(ctx context.Context, config Config) (_ *Master, err error) {
	config.RepairDelay = cmp.Or(config.RepairDelay, DefaultRepairDelay)
	config.rejoinTimeout = cmp.Or(config.rejoinTimeout, rejoinTimeout)
	m := &Master{config: config, state: newState(), started: make(chan struct{})}
	if m.storage, err = openStorage(config.Folder, config.Log); err != nil {
		return nil, err
	}
	m.life, m.stop = context.WithCancelCause(context.Background())
	defer func() {
		if err != nil {
			m.Stop()
		}
	}()
	if len(config.Peers) > 0 {
		if m.config.Join, err = m.choosePeer(ctx); err != nil {
			return nil, err
		}
	}
	if m.identity, err = m.identify(ctx); err != nil {
		return nil, err
	}
	if err := m.open(); err != nil {
		return nil, err
	}
	if m.firstRun != nil {
		if err := m.replaceMasters(ctx); err != nil {
			return nil, err
		}
	}
	m.running.Go(m.watchElections)
	m.running.Go(m.rejoinGossip)
	if err := m.becomeMember(ctx); err != nil {
		return nil, err
	}
	m.running.Go(func() { m.stop(m.watchMembership()) })
	return m, nil
}

// open starts gossip and raft, and then to serve the port.
func (m *Master) open() (err error) {
	generation := m.identity.Generation
	if m.identity.Recovery == isolated {
		generation = wire.Isolated
	}
	m.generations = transport.NewGenerationTracker(generation, m.stopAsReplaced)
	port, err := transport.Listen(transport.PortConfig{
		Token: m.config.Token, Cluster: m.identity.Cluster, Generations: m.generations, Admit: m.admit, Master: m.storage.id,
		Listen: m.config.Listen, Advertise: m.config.Advertise, Log: m.config.Log,
	})
	if err != nil {
		return err
	}
	m.Address = port.Address
	m.LocalAddress = port.LocalAddress()
	if m.config.Folder != nil {
		if err := m.config.Folder.SaveAddress(m.LocalAddress); err != nil {
			port.Close()
			return err
		}
	}
	if m.gossip, err = gossip.Start(port, wire.Node{Boot: wire.NewID[wire.BootID](), Master: m.storage.id, Address: port.Address}); err == nil {
		m.raftLog, err = startRaftLog(m.storage, m.state, newRaftTransport(port, m.addressesOf, m.storage.log), m.stop)
	}
	close(m.started)
	if err != nil {
		port.Close()
		return err
	}
	port.FindLeader = m.findLeader
	port.Handle(transport.ServiceControl, m.asLeader((*leadership).serveWorker))
	port.Handle(transport.ServiceClient, m.asLeader((*leadership).serveClient))
	port.Handle(transport.ServiceBackup, m.asLeader((*leadership).serveBackup))
	m.running.Go(func() { port.Serve(m.life) })
	return nil
}

// asLeader serves a connection for as long as this master leads in the present term.
func (m *Master) asLeader(serve func(*leadership, net.Conn)) transport.Handler {
	return func(_ context.Context, conn net.Conn) {
		if r := m.leadership.Load(); r != nil {
			defer context.AfterFunc(r.life, func() { conn.Close() })()
			serve(r, conn)
		}
	}
}

// watchElections becomes the leader whenever raft elects this master, and steps down when the term ends.
func (m *Master) watchElections() {
	defer m.stepDown()
	for {
		select {
		case <-m.life.Done():
			return
		case elected := <-m.raftLog.raft.LeaderCh():
			term := wire.Term(m.raftLog.raft.CurrentTerm())
			if r := m.leadership.Load(); elected && r != nil && r.term == term {
				continue // it began to lead late, on the news of an earlier term
			}
			m.stepDown()
			if elected {
				m.leadership.Store(m.becomeLeader(term))
			}
		}
	}
}

func (m *Master) stepDown() {
	if r := m.leadership.Swap(nil); r != nil {
		r.end()
		r.running.Wait()
	}
}

// Wait returns nil when ctx ends or the master is removed, or an error if it cannot go on.
func (m *Master) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-m.life.Done():
		if err := context.Cause(m.life); !errors.Is(err, context.Canceled) {
			return err
		}
	}
	return nil
}

// Stop ends the master and waits for it. A leader first hands over to another.
func (m *Master) Stop() {
	if j := m.raftLog; j != nil && j.raft.State() == raft.Leader && !j.isAlone() {
		_ = j.raft.LeadershipTransfer().Error() // failing that, the others hold an election
	}
	if m.gossip != nil {
		m.gossip.Stop()
	}
	m.stop(nil)
	m.running.Wait()
	if m.raftLog != nil {
		m.raftLog.close()
	}
	m.storage.close()
}

// Package master is the node that decides. It never touches a record or runs job
// code. The decisions are made in the pure packages below it, to which this one
// gives a clock, sockets and a log.
package master

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"mrw/master/namespace"
	"mrw/master/scheduler"
	"mrw/store"
	"mrw/wire"
)

// Config is how a master is started.
type Config struct {
	Token     wire.Token
	Cluster   wire.ClusterID
	Folder    *store.NodeFolder // if nil, nothing outlives the process
	Listen    wire.Address
	Advertise wire.Address
	// RepairDelay is how long a worker may be away before its blocks are copied
	// again, and how long workers have to report after a start.
	RepairDelay time.Duration
	Log         *slog.Logger
}

// DefaultRepairDelay outlasts a worker's restart. A longer absence costs only copies that are later trimmed.
const DefaultRepairDelay = 30 * time.Second

// Master is a running master.
type Master struct {
	Address      wire.Address // as advertised
	LocalAddress wire.Address // for this machine

	gossip  *wire.Gossip
	journal *journal
	loop    *loop
	files   *files
	router  wire.Router
	life    context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup
}

// Start returns once the master accepts workers and jobs.
func Start(config Config) (_ *Master, err error) {
	port, err := wire.Listen(wire.PortConfig{
		Token: config.Token, Cluster: config.Cluster, Listen: config.Listen, Advertise: config.Advertise, Log: config.Log,
	})
	if err != nil {
		return nil, err
	}
	m := &Master{Address: port.Address, LocalAddress: port.LocalAddress()}
	m.life, m.stop = context.WithCancelCause(context.Background())
	defer func() {
		if err != nil {
			port.Close()
			m.Stop()
		}
	}()

	state := &state{ns: namespace.New()}
	if m.journal, err = openJournal(config.Folder, state, config.Log); err != nil {
		return nil, err
	}
	m.loop = newLoop(scheduler.Restore(m.journal.term(), time.Now(), state.ledger.Facts()), m.journal, config.Log)
	if m.files, err = newFiles(state, m.journal, cmp.Or(config.RepairDelay, DefaultRepairDelay), config.Log); err != nil {
		return nil, err
	}
	if m.gossip, err = wire.StartGossip(port, wire.Node{Boot: wire.NewID[wire.BootID](), Name: "master", Address: port.Address}); err != nil {
		return nil, err
	}
	m.router = m.routes()
	port.Handle(wire.ServiceControl, m.serveWorker)
	port.Handle(wire.ServiceClient, m.serveClient)

	m.running.Go(func() { m.stop(m.loop.run(m.life)) })
	m.running.Go(func() { m.stop(m.journal.watch(m.life)) })
	m.running.Go(func() { m.files.keepTime(m.life) })
	m.running.Go(func() { m.files.collectStaging(m.life) })
	m.running.Go(func() { port.Serve(m.life) })
	return m, nil
}

// Wait returns nil when ctx ends, or an error if before that the master cannot go on.
func (m *Master) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-m.life.Done():
		return context.Cause(m.life)
	}
}

// Stop ends the master and waits for it.
func (m *Master) Stop() {
	if m.gossip != nil {
		m.gossip.Stop()
	}
	m.stop(nil)
	m.running.Wait()
	if m.journal != nil {
		m.journal.close()
	}
}

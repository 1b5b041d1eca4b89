// Package master is the node that decides. It never touches a record or runs job
// code. The decisions are package scheduler's; this package gives it a clock,
// sockets and a log.
package master

import (
	"context"
	"log/slog"
	"sync"

	"mrw/wire"
)

// Config is how a master is started.
type Config struct {
	Token     wire.Token
	Cluster   wire.ClusterID
	Listen    wire.Address
	Advertise wire.Address
	Log       *slog.Logger
}

// Master is a running master.
type Master struct {
	Address      wire.Address // as advertised
	LocalAddress wire.Address // for this machine

	log     *slog.Logger
	gossip  *wire.Gossip
	loop    *loop
	router  wire.Router
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start returns once the master accepts workers and jobs.
func Start(config Config) (*Master, error) {
	port, err := wire.Listen(wire.PortConfig{
		Token: config.Token, Cluster: config.Cluster, Listen: config.Listen, Advertise: config.Advertise, Log: config.Log,
	})
	if err != nil {
		return nil, err
	}
	m := &Master{Address: port.Address, LocalAddress: port.LocalAddress(), log: config.Log, loop: newLoop(config.Log)}
	if m.gossip, err = wire.StartGossip(port, wire.Node{Boot: wire.NewID[wire.BootID](), Name: "master", Address: port.Address}); err != nil {
		port.Close()
		return nil, err
	}
	m.router = m.routes()
	port.Handle(wire.ServiceControl, m.serveWorker)
	port.Handle(wire.ServiceClient, m.serveClient)

	var ctx context.Context
	ctx, m.stop = context.WithCancel(context.Background())
	m.running.Go(func() { m.loop.run(ctx) })
	m.running.Go(func() { port.Serve(ctx) })
	return m, nil
}

// Stop ends the master and waits for it.
func (m *Master) Stop() {
	m.gossip.Stop()
	m.stop()
	m.running.Wait()
}

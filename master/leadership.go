package master

import (
	"context"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"time"

	"mrw/internal/wait"
	"mrw/master/namespace"
	"mrw/master/scheduler"
	"mrw/wire"
	"mrw/wire/rpc"
)

// leadership is one term as the leader. Its sessions, and so all attempts, end with it.
type leadership struct {
	termLog
	master          *Master
	loop            *loop
	files           *files
	router          rpc.Router
	workersReported chan struct{} // closed once the workers have had time to report
	changingMembers sync.Mutex    // held while the list of masters changes
	changingRecords sync.Mutex
	life            context.Context
	end             context.CancelFunc
	running         sync.WaitGroup
}

// becomeLeader returns nil if the term is over already.
func (m *Master) becomeLeader(term wire.Term) *leadership {
	r := &leadership{termLog: termLog{m.raftLog, term}, master: m, workersReported: make(chan struct{})}
	// Once an entry of this term has been applied, all those of earlier terms have.
	if _, err := r.append(entry{Operation: &namespace.Operation{NewEpoch: wire.Epoch(rand.Uint64() | 1), Time: time.Now()}})(); err != nil {
		return nil
	}
	r.life, r.end = context.WithCancel(m.life)
	r.files = newFiles(m.state, r.termLog, m.config)
	r.loop = newLoop(scheduler.Restore(term, time.Now(), m.state.facts()), r.termLog, m.config.Log)
	r.loop.history = newHistory(m.state)
	r.router = r.routes()
	r.running.Go(func() {
		r.loop.run(r.life)
		r.end()
	})
	r.running.Go(r.awaitWorkers)
	r.running.Go(r.recordAddresses)
	r.running.Go(r.endMaintenanceOnTime)
	r.running.Go(func() { r.files.sendOrders(r.life) })
	r.running.Go(func() { r.files.tick(r.life) })
	r.running.Go(func() { r.files.collect(r.life) })
	return r
}

// awaitWorkers holds calls back until the workers are there. Otherwise a new leader would
// report blocks as missing, and put new ones on the first worker alone.
func (r *leadership) awaitWorkers() {
	defer close(r.workersReported)
	ctx, cancel := context.WithTimeout(r.life, scheduler.RejoinGrace)
	defer cancel()
	absent := func(node wire.Node) bool { return !node.IsMaster() && r.loop.session(node.Worker) == nil }
	for !r.master.soughtPeers.Load() || slices.ContainsFunc(r.master.gossip.Members(), absent) {
		if wait.Sleep(ctx, 10*time.Millisecond) != nil {
			return
		}
	}
}

// admit comes before every call, so that no answer is from a leader that has been replaced.
func (r *leadership) admit(ctx context.Context) error {
	<-r.workersReported
	return r.confirm(ctx)
}

func (r *leadership) serveClient(conn net.Conn) {
	mux := rpc.ListenerSession(conn)
	defer mux.Close()
	r.router.Serve(r.life, mux)
}

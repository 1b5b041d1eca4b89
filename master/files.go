package master

import (
	"cmp"
	"context"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"mrw/internal/wait"
	"mrw/master/namespace"
	"mrw/master/replication"
	"mrw/wire"
	"mrw/wire/rpc"
)

// files is the master's side of the cluster's store. Changes go through the log
// to the namespace. The state's lock guards the rest too.
type files struct {
	*state
	termLog  termLog
	config   Config
	log      *slog.Logger
	replicas *replication.Map
	sessions map[wire.WorkerID]*session
	orders   *rpc.Outbox[blockOrder]
	leases   map[wire.FileID]time.Time // when each upload ends unless it is renewed
	// unclaimed is since when each staging folder has had neither a job nor a submitter.
	unclaimed  map[wire.JobID]time.Time
	binaryUsed map[string]time.Time
	health     healthCache
	makingRoom sync.Mutex // held from choosing items of the trash until they are purged
}

type blockOrder struct {
	to      *session
	command wire.BlockCommand
}

func newFiles(state *state, termLog termLog, config Config) *files {
	state.mu.Lock()
	defer state.mu.Unlock()
	f := &files{
		state: state, termLog: termLog, config: config, log: config.Log,
		sessions: map[wire.WorkerID]*session{}, orders: rpc.NewOutbox[blockOrder](), binaryUsed: map[string]time.Time{},
	}
	f.replicas = replication.New(state.ns, time.Now(), config.RepairDelay, rand.Uint64(), f.yield)
	for id, record := range state.workers {
		f.replicas.SetMaintenance(id, record.inMaintenance())
	}
	return f
}

// update runs with the lock held, except while do yields, and queues the orders that come of it.
func (f *files) update(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
	f.queueOrders()
}

// yield is the [replication.Yield] of a caller of update.
func (f *files) yield(work func()) {
	f.queueOrders()
	f.mu.Unlock()
	defer f.mu.Lock()
	work()
	pause()
}

// pause lets calls through during long work. Unlike [runtime.Gosched], it has a busy process poll the network.
func pause() { time.Sleep(100 * time.Microsecond) }

// queueOrders comes before each release of the lock, so that an order goes to the session that it was meant for.
func (f *files) queueOrders() {
	for _, order := range f.replicas.TakeOrders() {
		f.orders.Post(blockOrder{f.sessions[order.To], order.Command})
	}
}

// sendOrders sends only what was decided while this master led. Orders are not logged,
// so nothing else would keep a deposed leader from deleting a block.
func (f *files) sendOrders(ctx context.Context) {
	for batch := range f.orders.Batches(ctx) {
		if f.termLog.confirm(ctx) != nil {
			return
		}
		for _, order := range batch {
			order.to.post(wire.Command{Block: &order.command})
		}
	}
}

// change logs an operation. If it succeeds, then runs before its blocks are reconsidered.
func (f *files) change(ctx context.Context, op namespace.Operation, then func()) (namespace.Result, error) {
	op.Call, op.Time = rpc.CallIDOf(ctx), time.Now()
	if op.Removal != nil {
		op.Removal.Time = op.Time
	}
	result, err := f.termLog.append(entry{Operation: &op})()
	if op.Removal != nil {
		f.logRemovals(op.Removal, result.Removed)
	}
	if err == nil {
		f.update(func() {
			if then != nil {
				then()
			}
			f.replicas.Recheck(result.Touched...)
		})
	}
	return result, err
}

// join returns false if a newer session of the worker has overtaken this one.
func (f *files) join(s *session, report wire.Registration) (joined bool) {
	var foreign int
	f.update(func() {
		f.sessions[s.node.Worker] = s
		foreign, joined = f.replicas.Join(time.Now(), report)
	})
	if foreign > 0 {
		f.log.Warn("keeping blocks that are newer than the namespace: if their files are given up, run `mrw master release-blocks`", "worker", s.node.Name, "blocks", foreign)
	}
	return joined
}

// handleReport ignores a session that a newer one has replaced.
func (f *files) handleReport(s *session, report wire.BlockReport) {
	f.update(func() {
		if f.sessions[s.node.Worker] == s {
			f.replicas.Report(time.Now(), s.node.Worker, report)
		}
	})
	f.logDiskTroubles(s, report.Space.Troubles)
	if report.Corrupt != nil {
		f.log.Warn("corrupt replica", "worker", s.node.Name, "block", *report.Corrupt)
	}
}

func (f *files) logDiskTroubles(s *session, troubles []wire.DiskTrouble) {
	for _, trouble := range troubles {
		if trouble.Failure != "" && !slices.Contains(s.diskTroubles, trouble) {
			f.log.Warn("failed disk", "worker", s.node.Name, "dir", trouble.Dir, "error", trouble.Failure)
		}
	}
	s.diskTroubles = troubles
}

func (f *files) leave(s *session) {
	f.update(func() {
		if f.sessions[s.node.Worker] == s {
			delete(f.sessions, s.node.Worker)
			f.replicas.Leave(time.Now(), s.node.Worker)
		}
	})
}

// tick drives repair, balancing and the trash, and abandons the uploads of writers that have vanished.
func (f *files) tick(ctx context.Context) {
	for wait.Sleep(ctx, time.Second) == nil {
		var expired []wire.FileID
		f.update(func() {
			f.reclaim()
			f.replicas.Tick(time.Now())
			if !f.config.NoBalancing {
				f.replicas.Balance(time.Now())
			}
			expired = f.expireLeases(time.Now())
		})
		f.purgeExpired(ctx)
		f.makeRoom()
		for _, id := range expired {
			_, _ = f.change(ctx, namespace.Operation{Abandon: &id}, nil) // if not now, then at the next tick
		}
	}
}

// pageSize is how many files the master deals with at a time. They take a few milliseconds.
const pageSize = 2048

// reclaimedPagesPerTick keeps the orders to delete blocks from piling up faster than workers carry them out.
const reclaimedPagesPerTick = 8

// reclaim deletes some of what is left of removed folders. It yields.
func (f *files) reclaim() {
	for range reclaimedPagesPerTick {
		touched, more := f.ns.Reclaim(pageSize)
		if f.replicas.Recheck(touched...); !more {
			return
		}
		f.yield(func() {})
	}
}

func (f *files) expireLeases(now time.Time) (expired []wire.FileID) {
	leases := map[wire.FileID]time.Time{}
	for _, id := range f.ns.Uploads() {
		if leases[id] = cmp.Or(f.leases[id], now.Add(wire.UploadLease)); now.After(leases[id]) && (id.Epoch == f.ns.Epoch() || !f.replicas.NamespaceMayBeStale()) {
			expired = append(expired, id)
		}
	}
	f.leases = leases
	return expired
}

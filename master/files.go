package master

import (
	"cmp"
	"context"
	"log/slog"
	"math/rand/v2"
	"time"

	"mrw/master/namespace"
	"mrw/master/replication"
	"mrw/wire"
)

// files is the master's side of the cluster's store. Changes go through the log
// to the namespace. The state's lock guards the rest too.
type files struct {
	*state
	journal  *journal
	log      *slog.Logger
	replicas *replication.Map
	sessions map[wire.WorkerID]*session
	leases   map[wire.FileID]time.Time // when each upload ends unless it is renewed
	// unclaimed is since when each staging folder has had neither a job nor a submitter.
	unclaimed map[wire.JobID]time.Time
}

func newFiles(state *state, journal *journal, repairDelay time.Duration, log *slog.Logger) (*files, error) {
	f := &files{state: state, journal: journal, log: log, sessions: map[wire.WorkerID]*session{}, leases: map[wire.FileID]time.Time{}}
	f.replicas = replication.New(state.ns, time.Now(), repairDelay, rand.Uint64())
	_, err := f.change(namespace.Operation{NewEpoch: wire.Epoch(rand.Uint64() | 1)}, nil)
	return f, err
}

// update runs with the lock held, and sends the orders that come of it.
func (f *files) update(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
	for _, order := range f.replicas.TakeOrders() {
		f.sessions[order.To].post(wire.Command{Block: &order.Command})
	}
}

// change logs an operation. If it succeeds, then runs before its blocks are reconsidered.
func (f *files) change(op namespace.Operation, then func()) (namespace.Result, error) {
	applied := f.journal.append(entry{Operation: &op})
	if err := applied.Error(); err != nil {
		return namespace.Result{}, wire.Errorf(wire.ErrUnavailable, "the master cannot write its log: %v", err)
	}
	result := applied.Response().(namespace.Result)
	if result.Err == nil {
		f.update(func() {
			if then != nil {
				then()
			}
			f.replicas.Reconsider(result.Touched...)
		})
	}
	return result, result.Err
}

func (f *files) join(s *session, report wire.Registration) {
	f.update(func() {
		f.sessions[s.node.Worker] = s
		if foreign := f.replicas.Join(time.Now(), report); foreign > 0 {
			f.log.Warn("keeping blocks that are newer than the namespace: the master's folder may be an old copy", "worker", s.node.Name, "blocks", foreign)
		}
	})
}

// hear ignores a session that a newer one has replaced.
func (f *files) hear(s *session, report wire.BlockReport) {
	f.update(func() {
		if f.sessions[s.node.Worker] == s {
			f.replicas.Report(time.Now(), s.node.Worker, report)
		}
	})
	if report.Corrupt != nil {
		f.log.Warn("corrupt replica", "worker", s.node.Name, "block", *report.Corrupt)
	}
}

func (f *files) leave(s *session) {
	f.update(func() {
		if f.sessions[s.node.Worker] == s {
			delete(f.sessions, s.node.Worker)
			f.replicas.Leave(time.Now(), s.node.Worker)
		}
	})
}

// keepTime drives repair, and abandons the uploads of writers that have vanished.
func (f *files) keepTime(ctx context.Context) {
	for wire.Sleep(ctx, time.Second) == nil {
		var expired []wire.FileID
		f.update(func() {
			f.replicas.Tick(time.Now())
			expired = f.expireLeases(time.Now())
		})
		for _, id := range expired {
			_, _ = f.change(namespace.Operation{Abandon: &id}, nil) // if not now, then at the next tick
		}
	}
}

func (f *files) expireLeases(now time.Time) (expired []wire.FileID) {
	leases := map[wire.FileID]time.Time{}
	for _, id := range f.ns.Uploads() {
		if leases[id] = cmp.Or(f.leases[id], now.Add(wire.UploadLease)); now.After(leases[id]) && (id.Epoch == f.ns.Epoch() || !f.replicas.Doubtful()) {
			expired = append(expired, id)
		}
	}
	f.leases = leases
	return expired
}

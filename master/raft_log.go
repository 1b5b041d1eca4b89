package master

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"mrw/master/namespace"
	"mrw/wire"
)

// raftLog is the log that the masters agree on.
type raftLog struct {
	*storage
	raft      *raft.Raft
	transport *raftTransport
}

// A follower stands for election one to three of these after it last heard the leader,
// and a leader resigns after one without a majority. Any less, and load would cause elections.
const electionTimeout = 800 * time.Millisecond

func (s *storage) raftConfig() *raft.Config {
	config := raft.DefaultConfig()
	config.LocalID = raft.ServerID(s.id)
	config.Logger = s.log
	config.HeartbeatTimeout = electionTimeout
	config.ElectionTimeout = electionTimeout
	config.LeaderLeaseTimeout = electionTimeout - 1
	config.BatchApplyCh, config.MaxAppendEntries, config.ShutdownOnRemove = true, 256, false
	config.SnapshotInterval = 5 * time.Second
	config.TrailingLogs = 1024
	return config
}

// startRaftLog replays the log into state, and keeps that up to date. It calls fail if
// the log cannot be written.
func startRaftLog(storage *storage, state *state, transport *raftTransport, fail func(error)) (_ *raftLog, err error) {
	l := &raftLog{storage: storage, transport: transport}
	if l.raft, err = raft.NewRaft(storage.raftConfig(), state, watchedLog{storage.logs, fail}, storage.stable, storage.snapshots, transport); err != nil {
		return nil, fmt.Errorf("the log or the snapshot in the master's folder is damaged: %w", cmp.Or(state.damage(), err))
	}
	if l.isAlone() { // there is nobody to wait for, and any lowering of this timeout starts the election
		config := l.raft.ReloadableConfig()
		config.HeartbeatTimeout--
		err = l.raft.ReloadConfig(config)
	}
	return l, err
}

type watchedLog struct {
	raft.LogStore
	fail func(error)
}

func (w watchedLog) StoreLogs(entries []*raft.Log) error {
	err := w.LogStore.StoreLogs(entries)
	if err != nil {
		w.fail(fmt.Errorf("the master cannot write its log: %w", err))
	}
	return err
}

func (l *raftLog) members() []raft.Server { return l.raft.GetConfiguration().Configuration().Servers }

func (l *raftLog) voters() []raft.Server {
	return slices.DeleteFunc(slices.Clone(l.members()), func(s raft.Server) bool { return s.Suffrage != raft.Voter })
}

func (l *raftLog) member(id wire.MasterID) (_ raft.Server, found bool) {
	for _, server := range l.members() {
		if server.ID == raft.ServerID(id) {
			return server, true
		}
	}
	return raft.Server{}, false
}

func (l *raftLog) isAlone() bool {
	voters := l.voters()
	return len(voters) == 1 && voters[0].ID == raft.ServerID(l.id)
}

// heardFrom reports whether a majority of the voters has accepted this master since a moment.
func (l *raftLog) heardFrom(voters []raft.Server, since time.Time) bool {
	silent := slices.DeleteFunc(slices.Clone(voters), func(s raft.Server) bool {
		return s.ID == raft.ServerID(l.id) || l.transport.accepted(s.ID).After(since)
	})
	return 2*len(silent) < len(voters)
}

func (l *raftLog) close() {
	if l.db != nil {
		_ = l.raft.Snapshot().Error() // it only shortens the next start
	}
	_ = l.raft.Shutdown().Error() // always nil
}

// termLog is the leader's use of the log during one term.
type termLog struct {
	*raftLog
	term wire.Term
}

var errNotLeader = wire.Errorf(wire.ErrMasterAway, "the master no longer leads")

// append starts to log an entry. Entries are applied in the order of the calls,
// and those that wait together share a sync.
func (t termLog) append(e entry) (await func() (namespace.Result, error)) {
	e.Term = t.term
	applied := t.raft.Apply(e.encode(), 0)
	return func() (namespace.Result, error) {
		if applied.Error() != nil {
			return namespace.Result{}, errNotLeader
		}
		result := applied.Response().(namespace.Result)
		return result, result.Err
	}
}

// confirm returns nil only if no other master had been elected when it was called.
// VerifyLeader alone would not do: it counts answers that were already on their way,
// which for a master that was frozen may be from long ago.
func (t termLog) confirm(ctx context.Context) error {
	for since := time.Now(); !t.heardFrom(t.voters(), since); {
		if ctx.Err() != nil || t.raft.VerifyLeader().Error() != nil {
			return errNotLeader
		}
	}
	if t.raft.State() != raft.Leader || wire.Term(t.raft.CurrentTerm()) != t.term {
		return errNotLeader
	}
	return nil
}

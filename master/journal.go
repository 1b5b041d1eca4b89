package master

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"go.etcd.io/bbolt"

	"mrw/store"
	"mrw/wire"
)

// journal is the master's durable log. In a master's folder it is raft.db, a
// bbolt file of raft's entries, and snapshots/.
type journal struct {
	raft *raft.Raft
	db   *raftboltdb.BoltStore // nil for a log in memory
}

// openJournal replays the log into state, and returns once this master leads.
// With no folder, the log is kept in memory.
func openJournal(folder *store.NodeFolder, state *state, log *slog.Logger) (_ *journal, err error) {
	config := raft.DefaultConfig()
	config.LocalID = "master"
	config.Logger = hclog.FromStandardLogger(slog.NewLogLogger(log.Handler(), slog.LevelError), &hclog.LoggerOptions{Level: hclog.Error})
	config.BatchApplyCh, config.MaxAppendEntries = true, 256
	config.SnapshotInterval, config.TrailingLogs = 15*time.Second, 1024

	j := new(journal)
	memory := raft.NewInmemStore()
	var logs raft.LogStore = memory
	var stable raft.StableStore = memory
	var snapshots raft.SnapshotStore = raft.NewInmemSnapshotStore()
	if folder != nil {
		db, err := raftboltdb.New(raftboltdb.Options{
			Path: folder.Join("raft.db"), MsgpackUseNewTimeFormat: true,
			BoltOptions: &bbolt.Options{NoFreelistSync: true, FreelistType: bbolt.FreelistMapType},
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", folder.Join("raft.db"), err)
		}
		logs, stable, j.db = db, db, db
		// One snapshot is kept, as the log does not reach back to an older one.
		if err = os.MkdirAll(folder.Join("snapshots"), 0o700); err == nil {
			snapshots, err = raft.NewFileSnapshotStoreWithLogger(folder.Path, 1, config.Logger)
		}
		if err != nil {
			db.Close()
			return nil, err
		}
	}
	defer func() {
		if err != nil {
			j.close()
		}
	}()

	address, transport := raft.NewInmemTransport("master")
	alone := raft.Configuration{Servers: []raft.Server{{ID: config.LocalID, Address: address}}}
	if err := raft.BootstrapCluster(config, logs, stable, snapshots, transport, alone); err != nil && !errors.Is(err, raft.ErrCantBootstrap) {
		return nil, err
	}
	if j.raft, err = raft.NewRaft(config, state, logs, stable, snapshots, transport); err != nil {
		return nil, fmt.Errorf("the log or the snapshot in the master's folder is damaged: %w", cmp.Or(state.damage(), err))
	}
	if err := j.lead(); err != nil {
		return nil, err
	}
	return j, state.damage()
}

// lead starts the election at once, as a lone voter has nobody to wait for. Any
// lowering of the heartbeat timeout does that.
func (j *journal) lead() error {
	config := j.raft.ReloadableConfig()
	config.HeartbeatTimeout--
	if err := j.raft.ReloadConfig(config); err != nil {
		return err
	}
	select {
	case <-j.raft.LeaderCh():
		return j.raft.Barrier(0).Error()
	case <-time.After(time.Minute):
		return errors.New("the master could not take charge of its log")
	}
}

// watch returns an error if the master stops leading, as it does when the log cannot be written.
func (j *journal) watch(ctx context.Context) error {
	select {
	case <-j.raft.LeaderCh():
		return errors.New("the master cannot write its log: is its disk full?")
	case <-ctx.Done():
		return nil
	}
}

func (j *journal) term() wire.Term { return wire.Term(j.raft.CurrentTerm()) }

// append starts to log an entry. Entries are applied in the order of the calls,
// and those that wait together share a sync.
func (j *journal) append(e entry) raft.ApplyFuture { return j.raft.Apply(e.encode(), 0) }

func (j *journal) close() {
	if j.raft != nil {
		if j.db != nil {
			_ = j.raft.Snapshot().Error() // it only shortens the next start
		}
		_ = j.raft.Shutdown().Error() // always nil
	}
	if j.db != nil {
		j.db.Close()
	}
}

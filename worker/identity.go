package worker

import (
	"context"
	"errors"
	"io/fs"

	"mrw/internal/disks"
	"mrw/internal/nodedir"
	"mrw/wire"
	"mrw/wire/transport"
)

// The file worker.json says whose folder this is, and which cluster its blocks belong to.
// Each of a worker's folders has the same. The last two fields may be absent.
//
//	{"version": 1, "id": "...", "cluster": "...", "generation": 0, "former": "..."}
const (
	identityFile    = "worker.json"
	identityVersion = 1
)

type identity struct {
	Version    int             `json:"version"`
	ID         wire.WorkerID   `json:"id"`
	Cluster    wire.ClusterID  `json:"cluster"`
	Generation wire.Generation `json:"generation,omitempty"` // the newest that it has heard of
	// Former is the ID that the worker had in another cluster, which a folder may still have after a crash or a failure.
	Former wire.WorkerID `json:"former,omitempty"`
}

// readIdentity returns the zero identity for a new folder.
func readIdentity(folder *nodedir.Dir) (identity, error) {
	saved, err := nodedir.ReadJSON[identity](folder, identityFile, identityVersion)
	if errors.Is(err, fs.ErrNotExist) {
		return identity{}, nil
	}
	return saved, err
}

func (s *folders) identity() (self identity, isBound bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.self, s.isBound
}

func (s *folders) setIdentity(self identity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.self, s.isBound = self, true
}

func (s *folders) saveIdentity(f *folder) error {
	self, _ := s.identity()
	if s.disposable || f.saved == self {
		return nil
	}
	err := nodedir.SaveJSON(f.claim, identityFile, self)
	if err == nil {
		f.saved = self
	}
	return err
}

// bind binds the folders to the cluster of a member, which was reached through seed. Blocks of any other
// cluster would be taken for garbage there, so then it refuses.
func (s *folders) bind(ctx context.Context, seed wire.Address, member *transport.Conn) (identity, error) {
	self, _ := s.identity()
	switch {
	case self.Cluster == member.Cluster:
		self.Generation = max(self.Generation, member.Generation)
	case self.Cluster != "" && len(s.blocks.List()) > 0:
		return self, wire.Errorf(wire.ErrOtherCluster, "this worker belongs to cluster %s, and %s to cluster %s", self.Cluster, seed, member.Cluster)
	default:
		self = identity{identityVersion, wire.NewID[wire.WorkerID](), member.Cluster, member.Generation, self.ID}
	}
	s.setIdentity(self)
	results := make([]checkResult, len(s.all))
	s.inParallel(func(i int, f *folder) {
		status := f.Status()
		if results[i] = (checkResult{state: status.State, cause: status.Cause}); status.State != disks.Working {
			return
		}
		results[i] = afterWriting(f.run(ctx, func(context.Context) error {
			if err := f.checkReadable(); err != nil { // the cluster may have been a long time coming
				return err
			}
			defer s.saveMounts(f)
			return s.saveIdentity(f)
		}))
		s.apply(f, results[i])
	})
	return self, refusal(s.all, results)
}

// generationTracker remembers each new generation, so that no former master is obeyed after a restart.
func (s *folders) generationTracker() *transport.GenerationTracker {
	self, _ := s.identity()
	return transport.NewGenerationTracker(self.Generation, func(newest wire.Generation) {
		self.Generation = newest
		s.setIdentity(self)
		saved := self
		if err := s.saveInEach(func(dir *nodedir.Dir) error { return nodedir.SaveJSON(dir, identityFile, saved) }); err != nil {
			s.log.Warn("cannot note that the masters have been replaced", "error", err)
		}
	})
}

package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mrw/internal/disks"
	"mrw/internal/nodedir"
	"mrw/store/blocks"
	"mrw/wire"
)

// Every folder has the same layout, and none is needed by the others.
//
//	lock, worker.json, mounts.json, peers, address
//	blocks/
//	map-outputs/   with spills and jobs' side files
//	logs/
//	binaries/
const (
	scratchDir  = "map-outputs"
	logsDir     = "logs"
	binariesDir = "binaries"
)

// folders is the worker's data folders, usually one on each disk.
type folders struct {
	all        []*folder
	set        *disks.Set
	blocks     *blocks.BlockStore
	outputs    *mapOutputs
	disposable bool
	log        *slog.Logger

	stopWatching context.CancelFunc
	watching     sync.WaitGroup
	closing      sync.Once

	mu      sync.Mutex
	self    identity
	isBound bool              // self is final, and is not just what the folders said
	mounts  map[string]string // the mount point that each folder was last seen under
	address wire.Address
}

// folder is one of them.
type folder struct {
	*disks.Disk
	files atomic.Pointer[attemptFiles]
	// faultedAt is when an attempt last failed here through the worker's fault.
	faultedAt atomic.Pointer[time.Time]

	// The rest belongs to whoever has set busy, which on a hung disk may be for ever.
	busy        atomic.Bool
	claim       *nodedir.Dir
	blocksDir   fs.FileInfo // when it was opened; nil if it never was, or has been unmounted since
	saved       identity
	savedMounts map[string]string
}

// dir is for reading and saving small files. It holds no claim.
func (f *folder) dir() *nodedir.Dir { return &nodedir.Dir{Path: f.Path} }

// run does work that may use all of the folder's fields, and gives up on it if the disk hangs.
func (f *folder) run(ctx context.Context, work func(context.Context) error) error {
	if !f.busy.CompareAndSwap(false, true) {
		return disks.ErrStalled
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	return disks.WatchForStall(ctx, giveUp, func(ctx context.Context) error {
		defer f.busy.Store(false)
		return work(ctx)
	})
}

func (f *folder) release() {
	if f.claim != nil {
		f.claim.Release()
		f.claim = nil
	}
}

func newFolders(config Config) (*folders, error) {
	paths := slices.Clone(config.Dirs)
	for i := range paths {
		var err error
		if paths[i], err = filepath.Abs(paths[i]); err != nil {
			return nil, err
		}
	}
	slices.Sort(paths)
	s := &folders{set: disks.NewSet(paths...), disposable: config.Disposable, log: config.Log, mounts: map[string]string{}, stopWatching: func() {}}
	for _, d := range s.set.All {
		f := &folder{Disk: d}
		f.files.Store(&attemptFiles{dir: f.Join(logsDir)})
		s.all = append(s.all, f)
	}
	s.blocks = blocks.NewBlockStore(s.set, config.Quota, config.Log)
	s.outputs = newMapOutputs(s.set, config.Budget.forOutputs())
	return s, nil
}

// openFolders fails if the folders do not go together, if another process has one, or if none works.
func openFolders(ctx context.Context, config Config) (*folders, error) {
	if len(config.Dirs) == 0 {
		return nil, errors.New("a worker needs a folder")
	}
	s, err := newFolders(config)
	if err == nil {
		err = s.readIdentities(ctx)
	}
	if err != nil {
		return nil, err
	}
	results := make([]checkResult, len(s.all))
	s.inParallel(func(i int, f *folder) { results[i] = s.examine(ctx, f, true) })
	if err = refusal(s.all, results); err != nil {
		s.release()
		return nil, err
	}
	for i, f := range s.all {
		s.apply(f, results[i])
	}
	return s, nil
}

// refusal fails if another process has one of the folders, or if none works.
func refusal(all []*folder, results []checkResult) error {
	var causes []error
	for i, found := range results {
		if errors.Is(found.cause, nodedir.ErrInUse) {
			return found.cause
		} else if found.state != disks.Working {
			causes = append(causes, fmt.Errorf("the folder %s cannot be used: %w", all[i].Path, found.cause))
		}
	}
	if len(causes) < len(all) {
		return nil
	}
	err := causes[0]
	for _, cause := range causes[1:] {
		err = fmt.Errorf("%w; %w", err, cause)
	}
	return err
}

func (s *folders) inParallel(work func(int, *folder)) {
	var all sync.WaitGroup
	for i, f := range s.all {
		all.Go(func() { work(i, f) })
	}
	all.Wait()
}

// saveInEach is for small files that every working folder has.
func (s *folders) saveInEach(save func(*nodedir.Dir) error) error {
	errs := make([]error, len(s.all))
	s.inParallel(func(i int, f *folder) {
		if f.Status().State == disks.Working {
			errs[i] = f.Do(func() error { return save(f.dir()) })
		}
	})
	return errors.Join(errs...)
}

func (s *folders) saveAddress(address wire.Address) {
	s.mu.Lock()
	s.address = address
	s.mu.Unlock()
	_ = s.saveInEach(func(dir *nodedir.Dir) error { return dir.SaveAddress(address) }) // a full disk need not keep it from computing
}

func (s *folders) rememberPeers(addresses []wire.Address) {
	_ = s.saveInEach(func(dir *nodedir.Dir) error {
		dir.RememberPeers(addresses)
		return nil
	})
}

func (s *folders) peers() (peers []wire.Address) {
	for _, d := range s.set.AtLeast(disks.ReadOnly) {
		peers = wire.Distinct(peers, nodedir.Peers(d.Path))
	}
	return peers
}

// blockDirs lists the folders of blocks that are in use.
func (s *folders) blockDirs() (dirs []string) {
	for _, d := range s.set.AtLeast(disks.ReadOnly) {
		dirs = append(dirs, blocks.Dir(d))
	}
	return dirs
}

// close may be called again.
func (s *folders) close() {
	s.closing.Do(func() {
		s.outputs.close() // which waits for a hung disk only until a check has noticed
		s.stopWatching()
		s.watching.Wait()
		s.release()
	})
}

func (s *folders) release() {
	for _, f := range s.all {
		if f.busy.CompareAndSwap(false, true) { // else the claim ends with the process
			f.release()
		}
	}
}

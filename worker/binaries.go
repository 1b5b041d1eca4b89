package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"mrw/internal/disks"
	"mrw/internal/executable"
	"mrw/internal/wait"
	"mrw/store"
	"mrw/wire"
)

// maxCachedBinaries leaves room for several users who each rebuild and resubmit a job.
const maxCachedBinaries = 16

// binaries is the executables of users' jobs that the worker has fetched, by content. Each disk has its own.
type binaries struct {
	turn chan wire.None // one fetch at a time, so that no binary is fetched twice
}

func (w *Worker) describeBuild() (build wire.Build, err error) {
	if w.executable, err = os.Executable(); err == nil {
		w.executableInfo, err = os.Stat(w.executable)
	}
	if err == nil && !w.config.Disposable {
		build.Stamp = executable.StampOf(w.executable)
		build.Binary, err = executable.Identify(w.executable)
	}
	build.Platform, build.Version = wire.ThisPlatform, wire.Version
	return build, err
}

// ownExecutable never names a newer build that has taken the worker's place on disk.
// Where there is no /proc, tasks then cannot start until the worker is restarted.
func (w *Worker) ownExecutable() string {
	if info, err := os.Stat(w.executable); err == nil && os.SameFile(info, w.executableInfo) {
		return w.executable
	}
	return "/proc/self/exe"
}

func (s *session) findProgram(assigned wire.Assignment, own *folder) (program string, fetch func(context.Context) error) {
	w := s.worker
	id, _ := assigned.Job.Program.On(w.Node.Build)
	if id == "" {
		return w.ownExecutable(), nil
	}
	nameOn := func(d *disks.Disk) string { return filepath.Join(d.Join(binariesDir), filepath.Base(string(id))) }
	isCached := func(name string) bool { return os.Chtimes(name, time.Time{}, time.Now()) == nil }
	name := nameOn(own.Disk)
	if isCached(name) {
		return name, nil
	}
	for _, d := range w.folders.set.AtLeast(disks.Working) {
		if other := nameOn(d); unix.Access(other, unix.X_OK) == nil && isCached(other) { // the disk may be mounted noexec
			return other, nil
		}
	}
	return name, func(ctx context.Context) error {
		if err := w.binaries.awaitTurn(ctx); err != nil {
			return err
		}
		defer func() { <-w.binaries.turn }()
		if isCached(name) {
			return nil
		}
		w.config.Log.Info("fetching a job's binary", "job", assigned.Job.ID, "binary", id)
		err := own.Do(func() error { return fetchBinary(ctx, store.NewCluster(s.mux, w.peers), id, name) })
		if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
			return fmt.Errorf("%w: %w", errCannotStart, err)
		} else if err != nil {
			return fmt.Errorf("fetching the job's binary: %w", err)
		}
		return nil
	}
}

func (b binaries) awaitTurn(ctx context.Context) error {
	defer wait.Begin(ctx, wire.Wait{For: "a worker to fetch a job's binary"})()
	select {
	case b.turn <- wire.None{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func fetchBinary(ctx context.Context, cluster *store.Cluster, id wire.BinaryID, name string) error {
	dir := filepath.Dir(name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	evictBinaries(dir)
	partial := wire.SchemeFile.Path(filepath.Join(dir, "partial"))
	stored, err := cluster.Stat(ctx, id.Path())
	if err != nil {
		return err
	}
	err = store.Save(ctx, store.Disk{}, partial, store.Options{Replace: true}, func(file io.Writer) error {
		return store.Stream(ctx, cluster, stored, file, new(atomic.Int64))
	})
	if err != nil {
		return err
	}
	if got, err := executable.Identify(partial.Name()); err != nil || got != id {
		return cmp.Or(err, wire.Errorf(wire.ErrCorrupt, "%s is not the binary that it is named after", id.Path()))
	}
	return cmp.Or(os.Chmod(partial.Name(), 0o700), os.Rename(partial.Name(), name))
}

// evictBinaries makes room for one more, at the cost of the one that was used longest ago.
func evictBinaries(dir string) {
	cached := oldestFirst(dir)
	for _, old := range cached[:max(len(cached)+1-maxCachedBinaries, 0)] {
		os.Remove(filepath.Join(dir, old.Name()))
	}
}

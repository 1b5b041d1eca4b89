package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"mrw/internal/disks"
	"mrw/internal/durable"
	"mrw/store/blocks"
	"mrw/wire"
)

// checkResult is the result of examining a folder.
type checkResult struct {
	state  disks.State
	cause  error
	blocks []wire.Block // if the folder has been opened
}

// watch checks each folder until the folders are closed. From here on, only a folder's own
// goroutine changes its state.
func (s *folders) watch() {
	ctx, stop := context.WithCancel(context.Background())
	s.stopWatching = stop
	for _, f := range s.all {
		s.watching.Go(func() { f.Watch(ctx, func(suspected bool) { s.check(ctx, f, suspected) }) })
	}
}

// check also reports the free space, which other programs can change.
func (s *folders) check(ctx context.Context, f *folder, suspected bool) {
	// A check is not broken off, or the folder could not be released.
	if found := s.examine(context.WithoutCancel(ctx), f, suspected); !disks.IsTransient(found.cause) {
		s.apply(f, found)
	}
	s.blocks.Announce(wire.BlockReport{})
}

// apply tells the master what is lost with a disk, and what has come back with it.
func (s *folders) apply(f *folder, found checkResult) {
	before := f.Status()
	isFirst := errors.Is(before.Cause, disks.ErrNotOpened)
	if !isFirst && found.state == before.State && errors.Is(found.cause, disks.ErrStalled) == before.IsStalled() {
		f.SetCause(found.cause)
		return
	}
	f.SetState(found.state, found.cause)
	s.outputs.dropStale()
	s.blocks.Attach(f.Disk, found.blocks)
	switch {
	case found.state == disks.Failed:
		s.log.Error("a folder cannot be used, so its replicas are reported as lost", "dir", f.Path, "blocks", s.blocks.Detach(f.Disk), "error", found.cause)
	case found.state == disks.ReadOnly:
		s.log.Error("a folder cannot be written, so its replicas are only read", "dir", f.Path, "error", found.cause)
	case !isFirst:
		s.log.Info("a folder can be used again", "dir", f.Path, "blocks", len(found.blocks))
	}
}

// examine finds out what a folder can be used for, and makes it ready for that.
func (s *folders) examine(ctx context.Context, f *folder, thoroughly bool) checkResult {
	var found checkResult
	err := f.run(ctx, func(ctx context.Context) error {
		if state := f.Status().State; state == disks.Failed {
			found = s.open(ctx, f)
		} else if err := f.checkReadable(); err != nil {
			found = checkResult{cause: err}
		} else if state == disks.ReadOnly {
			found = s.load(ctx, f, state)
		} else if found = afterWriting(f.checkWritable(thoroughly)); found.state == disks.Working {
			s.saveMounts(f)
		}
		if found.state == disks.Failed && !disks.IsTransient(found.cause) && len(s.all) > 1 {
			f.release() // so that the disk can be unmounted
		}
		return nil
	})
	if err != nil {
		return checkResult{cause: err}
	}
	return found
}

// afterWriting gives the state of a folder that can be read, from the result of writing to it.
func afterWriting(err error) checkResult {
	switch {
	case err == nil:
		return checkResult{state: disks.Working}
	case disks.IsReadOnly(err) || disks.IsFull(err):
		return checkResult{state: disks.ReadOnly, cause: err}
	}
	return checkResult{cause: err}
}

// checkReadable also notices that another folder has taken this one's place.
func (f *folder) checkReadable() error {
	if err := cmp.Or(canOpen(blocks.Dir(f.Disk)), f.Measure()); err != nil {
		return err
	}
	info, err := os.Stat(blocks.Dir(f.Disk))
	if err == nil && (!os.SameFile(info, f.blocksDir) || !f.claim.IsInPlace()) {
		err = fmt.Errorf("%s has been replaced", f.Path)
	}
	return err
}

func canOpen(dir string) error {
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err == nil {
		file.Close()
	}
	return err
}

func canWrite(dirs ...string) error {
	for _, dir := range dirs {
		if err := unix.Access(dir, unix.W_OK); err != nil {
			return &fs.PathError{Op: "write to", Path: dir, Err: err}
		}
	}
	return nil
}

// checkWritable writes only if it is to be thorough, so that an idle disk stays idle. A full disk passes.
func (f *folder) checkWritable(thoroughly bool) error {
	if err := canWrite(f.Path, blocks.Dir(f.Disk), blocks.IncomingDir(f.Disk)); err != nil || !thoroughly {
		return err
	}
	if err := cmp.Or(os.MkdirAll(f.Join(scratchDir), 0o700), writeProbe(blocks.IncomingDir(f.Disk))); !disks.IsFull(err) {
		return err
	}
	return nil
}

func writeProbe(dir string) error {
	file, err := durable.Create(dir, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write([]byte("probe")); err != nil {
		return err
	}
	name := filepath.Join(dir, "probe")
	return cmp.Or(file.Commit(name, true), os.Remove(name))
}

package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"mrw/internal/disks"
	"mrw/internal/nodedir"
	"mrw/internal/wait"
	"mrw/store"
	"mrw/store/blocks"
)

// open starts to use a folder: for the first time, or after it has failed.
func (s *folders) open(ctx context.Context, f *folder) checkResult {
	if f.claim != nil && !f.claim.IsInPlace() {
		f.release()
	}
	err := s.checkMounted(f)
	if err != nil {
		f.blocksDir = nil
		return checkResult{cause: err}
	}
	if err = f.checkNotRemoved(); err == nil {
		f.saved, err = readIdentity(f.dir())
	}
	if err == nil {
		err = s.checkOwner(ctx, f)
	}
	if err == nil && f.claim == nil {
		f.claim, err = nodedir.Claim(f.Path)
	}
	if err != nil {
		return checkResult{cause: err}
	}
	f.savedMounts = readMounts(f.claim)
	return s.load(ctx, f, disks.Failed)
}

// checkNotRemoved keeps a running worker from making anew what someone has moved away, and may
// move back. A folder that has been emptied, or is missing from a new file system, is a new disk.
func (f *folder) checkNotRemoved() error {
	if f.blocksDir == nil {
		return nil
	} else if _, err := os.Stat(f.Join(identityFile)); err == nil {
		return canOpen(blocks.Dir(f.Disk))
	}
	_, missing := os.Stat(f.Path)
	for dir := resolve(f.Path); missing != nil; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && !onSameDevice(info, f.blocksDir) {
			return nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return missing
}

func (s *folders) checkOwner(ctx context.Context, f *folder) error {
	self, _ := s.identity()
	if f.saved.ID == "" || f.saved.ID == self.ID && f.saved.Cluster == self.Cluster {
		return nil
	} else if f.saved.ID == self.Former {
		if found, err := blocks.Scan(ctx, f.Disk); err != nil || len(found) == 0 {
			return err
		}
	}
	if f.saved.Cluster != self.Cluster {
		return fmt.Errorf("it belongs to cluster %s", f.saved.Cluster)
	}
	return errors.New("it belongs to another worker")
}

// load makes a claimed folder ready for writing if it can, and lists its blocks if its state is to change.
func (s *folders) load(ctx context.Context, f *folder, state disks.State) checkResult {
	found := afterWriting(s.prepare(f))
	if found.state == disks.Failed || found.state == state {
		return found
	}
	var err error
	if f.blocksDir, err = os.Stat(blocks.Dir(f.Disk)); err == nil {
		found.blocks, err = blocks.Scan(ctx, f.Disk)
	}
	if err == nil && found.state == disks.Working {
		err = emptyScratch(ctx, f.Join(scratchDir))
	}
	if err == nil {
		err = f.Measure()
	}
	if err != nil {
		return checkResult{cause: cmp.Or(found.cause, err)}
	}
	if found.state == disks.Working {
		s.outputs.inMemory.closeAbandoned(f.Join(scratchDir))
	}
	s.noteMount(f)
	return found
}

// prepare gives a folder the worker's identity before it can get any block.
func (s *folders) prepare(f *folder) error {
	if err := canWrite(f.Path); err != nil {
		return err
	} else if err := blocks.Prepare(f.Disk); err != nil {
		return err
	} else if err := os.MkdirAll(f.Join(scratchDir), 0o700); err != nil {
		return err
	} else if err := f.checkWritable(f.blocksDir != nil); err != nil {
		return err
	}
	files, err := openAttemptFiles(f.Join(logsDir))
	if err != nil {
		return err
	}
	f.files.Store(files)
	if _, isBound := s.identity(); !isBound {
		return nil
	}
	s.mu.Lock()
	address := s.address
	s.mu.Unlock()
	if address != "" {
		_ = f.claim.SaveAddress(address) // it is only a hint
	}
	return s.saveIdentity(f)
}

func emptyScratch(ctx context.Context, dir string) error {
	entries, _ := os.ReadDir(dir) // removing the folder meets the same error
	for _, entry := range entries {
		_ = store.RemoveScratch(filepath.Join(dir, entry.Name()))
		wait.Advance(ctx)
	}
	if err := store.RemoveScratch(dir); err != nil {
		return err
	}
	return os.Mkdir(dir, 0o700)
}

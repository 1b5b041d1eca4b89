package blocks

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"mrw/store/internal/durable"
	"mrw/wire"
)

// Shelf is the blocks on one worker.
type Shelf struct {
	dir   string
	quota int64

	mu       sync.Mutex
	lengths  map[wire.BlockID]int64
	corrupt  map[wire.BlockID]bool
	used     int64
	reserved int64 // for blocks that are being written
	report   func(wire.BlockReport)
}

// OpenShelf finds the blocks in dir, and removes those that were never finished.
// A quota of zero allows the whole disk.
func OpenShelf(dir string, quota int64) (*Shelf, error) {
	s := &Shelf{dir: dir, quota: quota, lengths: map[wire.BlockID]int64{}, corrupt: map[wire.BlockID]bool{}, report: func(wire.BlockReport) {}}
	if err := errors.Join(os.RemoveAll(s.incomingDir()), os.MkdirAll(s.incomingDir(), 0o700), durable.SyncFolder(filepath.Dir(dir))); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		id, isBlock := wire.ParseBlockID(entry.Name())
		if info, err := entry.Info(); err == nil && isBlock {
			s.lengths[id] = lengthOf(info.Size() - int64(len(fileHeader)))
			s.used += s.lengths[id]
		}
	}
	return s, nil
}

func (s *Shelf) incomingDir() string { return filepath.Join(s.dir, "incoming") }

// Dir is the folder from which processes on this machine may read blocks.
func (s *Shelf) Dir() string { return s.dir }

// List returns the blocks in no particular order.
func (s *Shelf) List() []wire.Block {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.list()
}

func (s *Shelf) list() []wire.Block {
	all := make([]wire.Block, 0, len(s.lengths))
	for id, length := range s.lengths {
		all = append(all, wire.Block{ID: id, Length: length})
	}
	return all
}

// Subscribe fills in the state of the shelf, and passes every later change to
// report, in order. That replaces the last subscriber, and must not block.
func (s *Shelf) Subscribe(state *wire.Registration, report func(wire.BlockReport)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report = report
	state.Blocks = s.list()
	state.Corrupt = slices.Collect(maps.Keys(s.corrupt))
	state.Space = s.space()
}

// Announce sends a report, completed with the space that is left.
func (s *Shelf) Announce(report wire.BlockReport) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.announce(report)
}

func (s *Shelf) announce(report wire.BlockReport) {
	switch {
	case report.Corrupt != nil:
		s.corrupt[*report.Corrupt] = true
	case report.Stored != nil:
		delete(s.corrupt, report.Stored.ID)
	case report.Gone != nil:
		delete(s.corrupt, *report.Gone)
	}
	report.Space = s.space()
	s.report(report)
}

// Blocks leave a twentieth of a disk, and at most this much, for map output and
// for the rest of the machine.
const maxHeadroom = 1 << 30

func (s *Shelf) space() wire.Space {
	var disk unix.Statfs_t
	if unix.Statfs(s.dir, &disk) != nil {
		return wire.Space{Used: s.used}
	}
	free := int64(disk.Bavail)*int64(disk.Bsize) - min(int64(disk.Blocks)*int64(disk.Bsize)/20, maxHeadroom) //nolint:unconvert // the types differ between platforms
	if s.quota > 0 {
		free = min(free, s.quota-s.used)
	}
	return wire.Space{Used: s.used, Free: max(free-s.reserved, 0)}
}

// Delete removes a block, if it is there.
func (s *Shelf) Delete(id wire.BlockID) error {
	if err := os.Remove(pathOf(s.dir, id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget(id)
	return nil
}

func (s *Shelf) forget(id wire.BlockID) {
	s.used -= s.lengths[id]
	delete(s.lengths, id)
	s.announce(wire.BlockReport{Gone: &id})
}

// incoming is a block on its way onto the shelf.
type incoming struct {
	shelf            *Shelf
	id               wire.BlockID
	file             *durable.File
	length, reserved int64
}

// receive starts a block, of which at least expected bytes will come.
func (s *Shelf) receive(id wire.BlockID, expected int64) (*incoming, error) {
	in := &incoming{shelf: s, id: id}
	err := in.reserve(max(expected, 1))
	if err == nil {
		in.file, err = durable.Create(s.incomingDir(), 0o600)
	}
	if err == nil {
		_, err = in.file.Write(fileHeader)
	}
	if err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

// reserve keeps room for the rest of a block that will have total bytes.
func (in *incoming) reserve(total int64) error {
	if total <= in.reserved {
		return nil
	}
	s := in.shelf
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.space().Free < total-in.reserved {
		s.announce(wire.BlockReport{})
		return wire.Errorf(wire.ErrFull, "the disk is full")
	}
	s.reserved = s.reserved + total - in.reserved
	in.reserved = total
	return nil
}

func (in *incoming) write(stored []byte) error {
	in.length += lengthOf(int64(len(stored)))
	if err := in.reserve(in.length); err != nil {
		return err
	}
	_, err := in.file.Write(stored)
	return err
}

// commit replaces any copy that is there, which has the same content or is corrupt.
func (in *incoming) commit() error {
	s := in.shelf
	if err := in.file.Commit(pathOf(s.dir, in.id), true); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reserved, in.reserved = s.reserved-in.reserved, 0
	s.used = s.used + in.length - s.lengths[in.id]
	s.lengths[in.id] = in.length
	s.announce(wire.BlockReport{Stored: &wire.Block{ID: in.id, Length: in.length}})
	return nil
}

func (in *incoming) close() {
	if in.file != nil {
		in.file.Close()
	}
	in.shelf.mu.Lock()
	defer in.shelf.mu.Unlock()
	in.shelf.reserved -= in.reserved
	in.reserved = 0
}

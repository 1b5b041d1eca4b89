package blocks

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"mrw/internal/disks"
	"mrw/internal/durable"
	"mrw/internal/wait"
	"mrw/wire"
)

// DirName is the name of the folder of blocks on each disk.
const DirName = "blocks"

// Dir is that folder on one disk. Processes on this machine may read blocks straight from it.
func Dir(d *disks.Disk) string { return d.Join(DirName) }

// IncomingDir holds the blocks that are being written.
func IncomingDir(d *disks.Disk) string { return filepath.Join(Dir(d), "incoming") }

// Prepare makes the folders on a disk that is not in use, and removes the blocks that were never finished.
func Prepare(d *disks.Disk) error {
	if err := cmp.Or(os.RemoveAll(IncomingDir(d)), os.MkdirAll(IncomingDir(d), 0o700)); err != nil {
		return err
	}
	return durable.SyncFolder(d.Path)
}

// Scan lists the blocks on a disk.
func Scan(ctx context.Context, d *disks.Disk) (found []wire.Block, _ error) {
	dir, err := os.Open(Dir(d))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	for err == nil {
		var entries []fs.DirEntry
		entries, err = dir.ReadDir(1024)
		for _, entry := range entries {
			id, isBlock := wire.ParseBlockID(entry.Name())
			if info, err := entry.Info(); err == nil && isBlock {
				found = append(found, wire.Block{ID: id, Length: lengthOf(info.Size() - int64(len(fileHeader)))})
			}
			wait.Advance(ctx)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	} else if len(found) == 0 {
		return nil, nil
	}
	// A killed worker may have renamed a block into the folder and not synced it.
	if err := durable.SyncFolder(Dir(d)); err != nil && !disks.IsReadOnly(err) {
		return nil, err
	}
	return found, nil
}

// Attach adds and reports the blocks that Scan has found, once the disk no longer counts as failed.
func (s *BlockStore) Attach(d *disks.Disk, found []wire.Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, block := range found {
		held, file := s.replicas[block.ID], replica{d, block.Length}
		switch {
		case held.disk == nil:
			s.set(block.ID, file)
		case held.disk == d:
		case file.length > held.length: // a block never grows, so the other is cut short
			s.dropDuplicate(block.ID, d)
			s.set(block.ID, file)
			s.addDuplicate(block.ID, held)
		default:
			s.addDuplicate(block.ID, file)
		}
	}
}

// Detach reports the blocks of a disk as gone, once it counts as failed.
func (s *BlockStore) Detach(d *disks.Disk) (lost int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.duplicates {
		s.dropDuplicate(id, d)
	}
	for id, r := range s.replicas {
		if r.disk == d {
			s.lose(id)
			lost++
		}
	}
	return lost
}

// lose gives up a block's replica, and turns to a duplicate if there is one.
func (s *BlockStore) lose(id wire.BlockID) {
	if others := s.duplicates[id]; len(others) > 0 {
		next := others[0].replica
		s.dropDuplicate(id, next.disk)
		s.replace(id, next)
	} else {
		s.forget(id)
	}
}

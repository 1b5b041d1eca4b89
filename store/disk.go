package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"mrw/wire"
)

// Disk is the [Store] of file:// paths.
type Disk struct{}

func entryOf(path wire.Path, info fs.FileInfo) Entry {
	entry := Entry{Path: path, Kind: Special, Modified: info.ModTime()}
	if info.IsDir() {
		entry.Kind = Folder
	} else if info.Mode().IsRegular() {
		entry.Kind, entry.Size = File, info.Size()
	}
	return entry
}

// Stat implements [Store].
func (Disk) Stat(_ context.Context, path wire.Path) (Entry, error) {
	info, err := os.Stat(path.Name())
	if err != nil {
		if info, _ = os.Lstat(path.Name()); info == nil {
			return Entry{}, err
		}
	}
	return entryOf(path, info), nil
}

// List implements [Store].
func (d Disk) List(ctx context.Context, dir wire.Path) ([]Entry, error) {
	found, err := os.ReadDir(dir.Name())
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(found))
	for _, each := range found {
		entry, err := d.Stat(ctx, dir.Join(each.Name()))
		if errors.Is(err, fs.ErrNotExist) {
			continue // removed since
		} else if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// Resolve implements [Store].
func (Disk) Resolve(_ context.Context, path wire.Path) (wire.Path, error) {
	name, err := filepath.EvalSymlinks(path.Name())
	return wire.SchemeFile.Path(name), err
}

// Open implements [Store].
func (Disk) Open(_ context.Context, path wire.Path) (Reader, error) {
	file, err := os.Open(path.Name())
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	return diskReader{file, entryOf(path, info)}, nil
}

type diskReader struct {
	*os.File
	entry Entry
}

func (r diskReader) Entry() Entry { return r.entry }

// Create implements [Store].
func (Disk) Create(_ context.Context, path wire.Path) (Writer, error) {
	file, err := os.OpenFile(path.Name(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &diskWriter{file: file}, nil
}

type diskWriter struct {
	file             *os.File
	written, flushed int64
	committed        bool
}

// writeBehindStep keeps the disk busy while a task computes, so that little is
// left for the final sync.
const writeBehindStep = 8 << 20

func (w *diskWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	if w.written += int64(n); w.written-w.flushed >= writeBehindStep {
		writeBehind(w.file, w.flushed, w.written-w.flushed)
		w.flushed = w.written
	}
	return n, err
}

func (w *diskWriter) Commit() error {
	err := errors.Join(w.file.Sync(), w.file.Close())
	if err == nil {
		err = syncFolder(filepath.Dir(w.file.Name()))
	}
	w.committed = err == nil
	return err
}

func (w *diskWriter) Close() error {
	if w.committed {
		return nil
	}
	w.file.Close()
	return os.Remove(w.file.Name())
}

// MkdirAll implements [Store].
func (d Disk) MkdirAll(ctx context.Context, dir wire.Path) error {
	if entry, err := d.Stat(ctx, dir); err == nil && entry.Kind == Folder {
		return nil
	}
	if err := d.MkdirAll(ctx, dir.Dir()); err != nil {
		return err
	}
	if err := os.MkdirAll(dir.Name(), 0o777); err != nil {
		return err
	}
	return syncFolder(dir.Dir().Name())
}

// Rename implements [Store].
func (Disk) Rename(_ context.Context, moves ...Move) error {
	changed := map[wire.Path]bool{}
	for _, move := range moves {
		if err := renameExclusive(move.From.Name(), move.To.Name()); err != nil {
			return &os.LinkError{Op: "rename", Old: move.From.Name(), New: move.To.Name(), Err: err}
		}
		changed[move.From.Dir()], changed[move.To.Dir()] = true, true
	}
	for dir := range changed {
		if err := syncFolder(dir.Name()); err != nil {
			return err
		}
	}
	return nil
}

// RemoveAll implements [Store].
func (Disk) RemoveAll(_ context.Context, path wire.Path) error { return os.RemoveAll(path.Name()) }

func syncFolder(name string) error {
	dir, err := os.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

func renameIfAbsent(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	return syscall.Rename(from, to)
}

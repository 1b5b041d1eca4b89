// Package store reaches files by [wire.Path] through one small interface,
// whatever kind of storage holds them.
package store

import (
	"context"
	"io"
	"time"

	"mrw/wire"
)

// Store is a tree of folders and write-once files. A change is durable when its
// call returns, and no call replaces anything. Errors match [io/fs.ErrNotExist]
// and [io/fs.ErrExist] where they apply.
type Store interface {
	Stat(ctx context.Context, path wire.Path) (Entry, error)
	// List returns what is directly inside a folder, in byte order of the names.
	List(ctx context.Context, dir wire.Path) ([]Entry, error)
	// Resolve returns the one name of something that links may give many.
	Resolve(ctx context.Context, path wire.Path) (wire.Path, error)
	Open(ctx context.Context, path wire.Path) (Reader, error)
	// Create makes no folders, so a stale attempt cannot bring back a removed one.
	Create(ctx context.Context, path wire.Path) (Writer, error)
	MkdirAll(ctx context.Context, dir wire.Path) error
	// Rename makes the moves in order, each atomically.
	Rename(ctx context.Context, moves ...Move) error
	// RemoveAll succeeds if the path does not exist.
	RemoveAll(ctx context.Context, path wire.Path) error
}

// Entry describes a file or folder. A link is described by its target.
type Entry struct {
	Path     wire.Path
	Kind     Kind
	Size     int64
	Modified time.Time
}

// Kind tells files from folders.
type Kind string

// The kinds of entry.
const (
	File    Kind = "file"
	Folder  Kind = "folder"
	Special Kind = "special" // a pipe, a device or a broken link
)

// Move is one rename.
type Move struct{ From, To wire.Path }

// Reader is an open file.
type Reader interface {
	io.ReaderAt
	io.Closer
	Entry() Entry
}

// Writer is a file being written. Close discards it unless Commit has succeeded.
type Writer interface {
	io.WriteCloser
	Commit() error
}

// WriteFile stores a small file.
func WriteFile(ctx context.Context, s Store, path wire.Path, content []byte) error {
	file, err := s.Create(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Commit()
}

package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"mrw/internal/wait"
	"mrw/wire"
)

// ReadVersion opens the file that was listed as this entry, and calls read. It fails with
// [wire.ErrChanged] if the file has been replaced since the listing, or changes during the read.
func ReadVersion(ctx context.Context, s Store, listed Entry, read func(Reader) error) error {
	isListed := func(entry Entry) bool { return entry.Size == listed.Size && entry.Version == listed.Version }
	if err := listed.CheckPublished(); err != nil {
		return err
	}
	file, err := s.Open(ctx, listed.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if !isListed(file.Entry()) {
		return ErrFileChanged
	}
	err = read(file)
	// Only a file on a disk can change while it is open. If it has, that is the likely cause of any read error.
	if onDisk, mutable := file.(diskReader); mutable {
		if after, statErr := onDisk.Stat(); statErr == nil && !isListed(entryOf(listed.Path, after)) {
			return ErrFileChanged
		}
	}
	return err
}

// ErrFileChanged does not name the file. It matches [wire.ErrChanged].
var ErrFileChanged = wire.Errorf(wire.ErrChanged, "the file changed before all of it was read")

// NameChanged adds the path to an error that says only that "the file" has changed.
func NameChanged(path wire.Path, err error) error {
	if errors.Is(err, ErrFileChanged) {
		return fmt.Errorf("%s: %w", path, err)
	}
	return err
}

// Stream writes the whole of a listed file to w, and counts its bytes in done as it goes.
func Stream(ctx context.Context, s Store, listed Entry, w io.Writer, done *atomic.Int64) error {
	return ReadVersion(ctx, s, listed, func(file Reader) error {
		return copyExactly(w, io.NewSectionReader(countedReader{ctx, file, done}, 0, listed.Size))
	})
}

type countedReader struct {
	ctx  context.Context
	file io.ReaderAt
	done *atomic.Int64
}

func (r countedReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.ctx.Err() != nil {
		return 0, context.Cause(r.ctx)
	}
	n, err := r.file.ReadAt(p, offset)
	r.done.Add(int64(n))
	wait.Advance(r.ctx)
	return n, err
}

var copyBuffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

func copyExactly(w io.Writer, r *io.SectionReader) error {
	buffer := copyBuffers.Get().(*[256 << 10]byte)
	defer copyBuffers.Put(buffer)
	n, err := io.CopyBuffer(w, r, buffer[:])
	if err == nil && n != r.Size() {
		return ErrFileChanged
	}
	return err
}

// readSmallFile returns all of a file's content.
func readSmallFile(ctx context.Context, s Store, path wire.Path) (string, error) {
	entry, err := s.Stat(ctx, path)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = Stream(ctx, s, entry, &text, new(atomic.Int64))
	return text.String(), err
}

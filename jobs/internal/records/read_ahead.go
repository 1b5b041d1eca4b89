package records

import (
	"errors"
	"io"
	"io/fs"
)

const (
	// readAheadAfter is enough for any look at a file's head, and spares small files a goroutine.
	readAheadAfter = 1 << 20
	// The chunks hold a block of bzip2, whose decoder returns nothing for long, and then all of it.
	readAheadChunks = 4
	chunkSize       = 256 << 10
)

// readAhead reads its source on a goroutine, so that a file is decoded while its records are mapped.
type readAhead struct {
	source  io.Reader // nil once it has ended or is the goroutine's, as a decoder's window may take most of the heap
	direct  int       // how many bytes were read before the goroutine started
	current chunk
	unread  []byte // of the current chunk

	// Each has room for all chunks, so nobody waits to send. The goroutine closes filled when it ends.
	filled  chan chunk
	free    chan []byte
	stopped chan struct{}
}

// chunk is some content, and then what ended the source, if anything did.
type chunk struct {
	data     []byte
	err      error
	panicked any
}

func (r *readAhead) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		switch {
		case r.current.panicked != nil:
			panic(r.current.panicked) // where the task can recover it
		case r.current.err != nil:
			return 0, r.current.err
		case r.direct < readAheadAfter:
			n, err := r.source.Read(p)
			r.direct += n
			if errors.Is(err, io.EOF) {
				r.source, r.current.err = nil, err
			}
			return n, err
		case r.filled == nil:
			r.start()
		default:
			r.free <- r.current.data
		}
		r.current = <-r.filled
		r.unread = r.current.data
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *readAhead) start() {
	r.filled, r.free, r.stopped = make(chan chunk, readAheadChunks), make(chan []byte, readAheadChunks), make(chan struct{})
	for range readAheadChunks {
		r.free <- make([]byte, chunkSize)
	}
	go r.fillChunks(r.source)
	r.source = nil
}

func (r *readAhead) fillChunks(source io.Reader) {
	defer close(r.filled)
	defer func() {
		if p := recover(); p != nil {
			r.filled <- chunk{panicked: p}
		}
	}()
	for err := error(nil); err == nil; {
		select {
		case <-r.stopped:
			return
		case buffer := <-r.free:
			var n int
			n, err = fill(source, buffer)
			r.filled <- chunk{data: buffer[:n], err: err}
		}
	}
}

// stop waits for the goroutine to end. It is called once.
func (r *readAhead) stop() {
	r.unread, r.current = nil, chunk{err: fs.ErrClosed}
	if r.filled != nil {
		close(r.stopped)
		for range r.filled {
		}
	}
}

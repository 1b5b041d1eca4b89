package streaming

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"
)

// outlet reads a pipe that a command's children may hold open after it has ended. It reads
// to the pipe's end or fails, since nothing tells a child that will write from one that will not.
type outlet struct {
	pipe      *os.File
	orphaned  atomic.Pointer[time.Time]
	lateReads int // past the limit
}

const (
	orphanSilence = 10 * time.Second
	orphanLimit   = 30 * time.Second
	backlogReads  = 64 // more than enough to empty a pipe, however slow the reader
)

var errOrphans = invalid("left children behind that hold its output open: `wait` for those that write it, and start the others with >/dev/null")

// orphan notes that the command has ended. It may be called during a Read.
func (o *outlet) orphan(now time.Time) {
	_ = o.pipe.SetReadDeadline(now.Add(orphanSilence)) // a pipe takes deadlines
	o.orphaned.Store(&now)
}

func (o *outlet) Read(data []byte) (int, error) {
	if since := o.orphaned.Load(); since != nil {
		left := orphanLimit - time.Since(*since)
		if left <= 0 {
			o.lateReads++
		}
		if o.lateReads > backlogReads {
			return 0, errOrphans
		}
		if err := o.pipe.SetReadDeadline(time.Now().Add(min(orphanSilence, left))); err != nil {
			return 0, err
		}
	}
	n, err := o.pipe.Read(data)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return o.lastLook(data)
	}
	return n, err
}

// lastLook reads without waiting. A deadline may pass though the pipe is ready, if the reader is slow or paused.
func (o *outlet) lastLook(data []byte) (n int, err error) {
	raw, err := o.pipe.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), data) })
	}
	switch {
	case err != nil:
		return 0, err
	case n < 0:
		return 0, errOrphans
	case n == 0:
		return 0, io.EOF
	}
	return n, nil
}

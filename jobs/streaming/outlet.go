package streaming

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"
)

// outlet reads a pipe that a command's children may hold open after it has ended.
// What they go on to write is read too, until they fall silent.
type outlet struct {
	pipe      *os.File
	orphaned  atomic.Pointer[time.Time]
	lateReads int
	abandoned bool // it ended with silence, not with the last writer
}

const (
	orphanSilence = 2 * time.Second
	orphanLimit   = 30 * time.Second
	backlogReads  = 64 // more than enough to empty a pipe, however slow the reader
)

var errOrphansWrite = invalid("the children of a command still write output %v after it has ended: have it wait for them", orphanLimit)

// orphan notes that the command has ended. It may be called during a Read.
func (o *outlet) orphan(now time.Time) {
	_ = o.pipe.SetReadDeadline(now.Add(orphanSilence)) // a pipe takes deadlines
	o.orphaned.Store(&now)
}

func (o *outlet) Read(data []byte) (n int, err error) {
	if since := o.orphaned.Load(); since != nil {
		if o.lateReads++; o.lateReads > backlogReads && time.Since(*since) > orphanLimit {
			return 0, errOrphansWrite
		} else if err := o.pipe.SetReadDeadline(time.Now().Add(orphanSilence)); err != nil {
			return 0, err
		}
	}
	if n, err = o.pipe.Read(data); !errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err
	}
	// If this process was paused, the deadline may have passed with data in the pipe.
	raw, err := o.pipe.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), data) }) // it does not block
	}
	if err == nil && n <= 0 {
		o.abandoned, err = true, io.EOF
	}
	return max(n, 0), err
}

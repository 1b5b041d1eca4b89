package subprocess

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

// outputPipe reads a pipe that a command's children may hold open after the command has exited. It reads to the
// end of the pipe or fails, because a child that will still write cannot be told from one that will not.
type outputPipe struct {
	pipe *os.File

	mu        sync.Mutex // held while the pipe's deadline is set
	limit     time.Time  // when to stop waiting; zero until the command has exited
	lateReads int        // past the limit
}

const (
	orphanSilence = 10 * time.Second
	orphanLimit   = 30 * time.Second
	backlogReads  = 64 // more than enough to empty a pipe, however slow the reader
)

var errOrphans = invalid("exited, but left children behind that hold its stdout open: `wait` for those that write output, and start the others with >/dev/null")

// commandExited starts the time limit for children that hold the pipe open. It may be called during a Read.
func (o *outputPipe) commandExited(now time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.limit = now.Add(orphanLimit)
	_ = o.pipe.SetReadDeadline(now.Add(orphanSilence)) // a pipe takes deadlines
}

// expire has Read return what is in the pipe, and wait for no more. It may be called during a Read.
func (o *outputPipe) expire() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.limit = time.Now()
	_ = o.pipe.SetReadDeadline(o.limit) // a pipe takes deadlines
}

// renewDeadline comes before each read.
func (o *outputPipe) renewDeadline() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.limit.IsZero() {
		return nil
	}
	left := time.Until(o.limit)
	if left <= 0 {
		o.lateReads++
	}
	if o.lateReads > backlogReads {
		return errOrphans
	}
	return o.pipe.SetReadDeadline(time.Now().Add(min(orphanSilence, left)))
}

func (o *outputPipe) Read(data []byte) (int, error) {
	if err := o.renewDeadline(); err != nil {
		return 0, err
	}
	n, err := o.pipe.Read(data)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return o.readNonblocking(data)
	}
	return n, err
}

// readNonblocking reads without waiting. A deadline may pass though the pipe is ready, if the reader is slow or paused.
func (o *outputPipe) readNonblocking(data []byte) (n int, err error) {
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

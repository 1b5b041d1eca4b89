// Package disks knows which of a worker's folders work, how much space they have, and
// which one should take the next write. It makes no system call under its lock, so a
// disk that hangs holds up only those who use it.
package disks

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
)

// State says what a disk can be used for.
type State int

// The states, from the worst to the best.
const (
	Failed   State = iota // nothing on it is used
	ReadOnly              // its blocks are still read
	Working
)

// Set is the disks of one worker.
type Set struct {
	All []*Disk

	mu sync.Mutex // for the fields of every disk
}

// Disk is one folder. Several may be on the same file system.
type Disk struct {
	Path string

	set        *Set
	suspicions chan struct{}
	status     Status
	endPeriod  context.CancelCauseFunc
	nextCheck  chan struct{} // closed when a check that has yet to start has ended
	device     uint64
	size, free int64 // of the file system, when it was last measured
	reserved   int64
	load       int
	credit     [uses]float64
}

// Status is the state of a disk for a period of time.
type Status struct {
	State State
	Cause error // why it is not Working
	// Period ends when the state is next set. What was written meanwhile may then be gone.
	Period context.Context
}

// IsStalled reports whether the disk is hung.
func (s Status) IsStalled() bool { return errors.Is(s.Cause, ErrStalled) }

// ErrNotOpened is every disk's [Status.Cause] until its state is first set.
var ErrNotOpened = errors.New("it has not been opened")

// NewSet returns disks that count as failed until their states are set.
func NewSet(paths ...string) *Set {
	s := new(Set)
	for _, path := range paths {
		d := &Disk{Path: path, set: s, suspicions: make(chan struct{}, 1), nextCheck: make(chan struct{}), endPeriod: func(error) {}}
		d.SetState(Failed, ErrNotOpened)
		s.All = append(s.All, d)
	}
	return s
}

// AtLeast lists the disks that are in this state or a better one.
func (s *Set) AtLeast(state State) []*Disk {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.All), func(d *Disk) bool { return d.status.State < state })
}

// Join returns the path of something in the folder.
func (d *Disk) Join(name string) string { return filepath.Join(d.Path, name) }

// Status returns the present state.
func (d *Disk) Status() Status {
	d.set.mu.Lock()
	defer d.set.mu.Unlock()
	return d.status
}

// ChangeError is the cause with which a [Status.Period] ends.
type ChangeError struct {
	Path  string
	Cause error // nil if the disk works again
}

func (e *ChangeError) Error() string {
	if e.Cause == nil {
		return "the folder " + e.Path + " has been opened again"
	}
	return "the disk of " + e.Path + " has failed: " + e.Cause.Error()
}

func (e *ChangeError) Unwrap() error { return e.Cause }

// SetState begins a new period.
func (d *Disk) SetState(state State, cause error) {
	d.set.mu.Lock()
	defer d.set.mu.Unlock()
	d.endPeriod(&ChangeError{d.Path, cause})
	d.status = Status{State: state, Cause: cause}
	d.status.Period, d.endPeriod = context.WithCancelCause(context.Background())
}

// SetCause changes only the reason why the disk is not working.
func (d *Disk) SetCause(cause error) {
	d.set.mu.Lock()
	defer d.set.mu.Unlock()
	d.status.Cause = cause
}

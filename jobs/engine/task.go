package engine

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mrw/internal/usage"
	"mrw/wire"
)

// Task is what job code works with: the state of a running attempt, or of a sampler or a side reader within one.
type Task struct {
	wire.Assignment
	Context  context.Context
	Progress *Progress

	Place
	Header []string // of the first file of the source being read
	Group  []byte   // that a reducer is at, or else nil

	// These counters change with every record, so they are fields and not entries of a map.
	InputRecords, Groups, Emitted int64
	// EmittedBytes is the size of a map's pairs, if its sorter is not given them as they were emitted.
	EmittedBytes int64
	Flushed      int64 // bytes, from the buffers of all its parts

	process     *Process
	role        role
	childPeak   int64 // the peak memory of any child process, in bytes
	combines    bool
	started     time.Time
	jobCounters map[string]*int64
	extras      map[string]*partFile
	closers     []io.Closer
	outcome     wire.Outcome
	throttling  sync.Mutex
	owed        time.Duration // how long throttle has yet to sleep

	divisibility
	mapCutter      *mapCutter    // in a map
	reduceCutter   *reduceCutter // in a reduce
	inexactOffsets bool          // the map has started within a compressed file, so its offsets are not those in the content
	writing        atomic.Int64  // nanoseconds spent in writing its parts
	muted          bool          // what is written to its parts is dropped; see WriteHeader
}

func newTask(ctx context.Context, process *Process, assigned wire.Assignment, progress *Progress) *Task {
	return &Task{
		Assignment: assigned, Context: ctx, Progress: progress, Place: Place{Offset: NoOffset},
		process:     process,
		started:     time.Now(),
		jobCounters: map[string]*int64{},
		extras:      map[string]*partFile{},
		outcome:     wire.Outcome{Attempt: assigned.Attempt, Range: assigned.Range, Counters: wire.Counters{}},
	}
}

// within returns a task for another role in the same attempt. Its counters are dropped.
func (t *Task) within(r role) *Task {
	inner := newTask(t.Context, t.process, t.Assignment, t.Progress)
	inner.role = r
	return inner
}

const maxCounterName = 200

// Count adds to one of the job's own counters.
func (t *Task) Count(name string, n int64) {
	counter := t.jobCounters[name]
	if counter == nil {
		if len(t.jobCounters) == wire.MaxCounters || len(name) > maxCounterName || !strings.Contains(name, ".") {
			t.Abort(wire.Errorf(wire.ErrInvalid, `counter %.40q: a job has at most %d counters, each named "group.name" in at most %d bytes`,
				name, wire.MaxCounters, maxCounterName))
		}
		counter = new(int64)
		t.jobCounters[strings.Clone(name)] = counter
	}
	*counter += n
	t.Progress.Report()
}

// StartRecord notes that a map has reached the record at offset. It returns [ErrEnough] if the map is to end before it.
func (t *Task) StartRecord(offset int64) error {
	t.Offset = offset
	t.InputRecords++
	if t.Progress.due.Load() {
		return t.reachRecord()
	}
	return nil
}

func (t *Task) reachRecord() (err error) {
	t.Progress.due.Store(false)
	if t.Progress.Report(); t.mapCutter != nil {
		err = t.mapCutter.reach(t.Offset)
	}
	if err != nil {
		t.InputRecords--
	}
	return err
}

// ExactOffset is the offset of the current record, for job code.
func (t *Task) ExactOffset() int64 {
	if t.inexactOffsets {
		t.KeepWhole(wire.KeptWhole{Cause: "it uses offsets within a compressed file, which are known only from its start"})
	}
	return t.Offset
}

// StartGroup notes that a reducer has reached a group, given by its part of the key, which must stay as it is
// until the next. It returns false if the reducer is to end before it.
func (t *Task) StartGroup(group []byte) bool {
	if t.Progress.due.Load() && t.Progress.due.Swap(false) && t.reduceCutter.reach(group) {
		return false
	}
	t.Groups++
	t.Group = group
	return true
}

// endInput notes that the attempt has read or fetched all.
func (t *Task) endInput() {
	t.Progress.fetched.Store(true)
	t.outcome.InputTime = time.Since(t.started)
}

// RecordLimit is the size of the largest record that this attempt accepts.
func (t *Task) RecordLimit() int { return t.process.Memory.RecordLimit() }

// MayCombine is asked by a map that has a combiner.
func (t *Task) MayCombine() bool {
	t.process.SawCombiner = true
	t.combines = !t.process.NoCombiners
	return t.combines
}

// NoteChild counts the memory of a child process that has ended. Another goroutine may be reading the input meanwhile.
func (t *Task) NoteChild(state *os.ProcessState) {
	if state != nil {
		t.childPeak = max(t.childPeak, usage.PeakOf(state))
	}
}

func (t *Task) close() {
	for _, closer := range t.closers {
		closer.Close()
	}
}

func (t *Task) finish() wire.Outcome {
	defer t.close()
	if failure := t.outcome.Failure; failure != nil {
		if t.outcome.Division != nil && (failure.Blame == wire.BlameJob || failure.Blame == wire.BlameRequest) {
			failure.Blame = wire.BlameDivision // ending early may be the cause
		}
		failure.Reading, failure.File = t.place(), t.File
		return wire.Outcome{Attempt: t.Attempt, Failure: t.outcome.Failure}
	}
	if !t.outcome.HasResult() {
		return wire.Outcome{Attempt: t.Attempt, Division: t.outcome.Division}
	}
	if t.childPeak > 0 {
		t.outcome.Counters.NotePeakMemory(t.Attempt.Task.Kind, t.childPeak)
	}
	for name, counter := range t.jobCounters {
		t.outcome.Counters[name] = *counter
	}
	return t.outcome
}

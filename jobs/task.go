package jobs

import (
	"context"

	"mrw/jobs/engine"
)

// Task is the attempt in which a map or reduce function is running. Neither it
// nor an [Emit] may be used by two goroutines at once.
type Task struct{ engine *engine.Task }

// Count adds n to the counter "group.name". Only the attempt that wins counts,
// so totals are exact however often a task runs.
func (t *Task) Count(name string, n int64) { t.engine.Count(name, n) }

// Context ends when the attempt is no longer wanted.
func (t *Task) Context() context.Context { return t.engine.Context }

// File is the path of the file that the current record of a map comes from.
func (t *Task) File() string { return t.engine.File.String() }

// Offset is where in its file the current record of a map starts.
func (t *Task) Offset() int64 { return t.engine.Offset }

// noteEmit lives here because generic code, which is compiled in the job's own
// package, inlines only from packages that the job imports.
func noteEmit(t *engine.Task) {
	t.Emitted++
	t.Pulse.Beat()
}

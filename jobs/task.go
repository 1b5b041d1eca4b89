package jobs

import (
	"context"

	"mrw/jobs/engine"
	"mrw/wire"
)

// Task is the attempt in which a map or reduce function is running. Neither it
// nor an [Emit] may be used by two goroutines at once.
type Task struct {
	engine   *engine.Task
	code     taskCode
	extras   map[string]any // the write function of each Extra, by name
	ends     []func() error // the functions that their formats have given to AtEnd
	file     wire.Path
	fileName string // file as text, which is made once for each file
	sawIndex bool
}

func newTask(t *engine.Task, code taskCode) *Task {
	return &Task{engine: t, code: code, extras: map[string]any{}}
}

func (t *Task) task() *engine.Task { return t.engine }

// Index is the task's number among the step's maps, or among its reducers, from 0. A task that asks for
// it is not divided, unless it is declared [Step.Divisible]. All its subtasks then have its number.
func (t *Task) Index() int {
	if !t.sawIndex && (!t.code.isDeclared || t.engine.Split.Merged) {
		t.sawIndex = true
		t.engine.KeepWhole(*t.code.keptWhole(t.engine.Attempt.Task.Kind, "it calls t.Index, which its subtasks would share"))
	}
	return t.engine.Attempt.Task.Index
}

// Count adds n to the counter "group.name". Only the attempt that wins counts,
// so totals are exact however often a task runs.
func (t *Task) Count(name string, n int64) { t.engine.Count(name, n) }

// Context ends when the attempt is no longer wanted. The task then has a second
// to return before its process is killed.
func (t *Task) Context() context.Context {
	if !t.engine.Progress.Watched.Swap(true) {
		t.engine.Progress.Report() // so that the worker hears of it
	}
	return t.engine.Context
}

// File is the path of the file that the current record of a map comes from.
func (t *Task) File() string {
	if t.file != t.engine.File {
		t.file = t.engine.File
		t.fileName = t.engine.File.String()
	}
	return t.fileName
}

// Offset is where in its file the current record of a map starts.
func (t *Task) Offset() int64 { return t.engine.ExactOffset() }

// noteEmit lives here because generic code, which is compiled in the job's own
// package, inlines only from packages that the job imports.
func noteEmit(t *engine.Task) {
	t.Emitted++
	t.Progress.Report()
}

// noteKey takes the place of noteEmit where a table counts the pairs.
func noteKey(t *engine.Task, key []byte) {
	t.EmittedBytes += int64(len(key))
	t.Progress.Report()
}

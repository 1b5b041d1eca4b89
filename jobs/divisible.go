package jobs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"mrw/jobs/engine"
	"mrw/jobs/internal/closure"
	"mrw/wire"
)

// Divisible declares that the result does not depend on where one task's records or keys end and the next one's begin.
// It speaks for the step's mappers if it is called before the shuffle, and otherwise for its reducer and its format.
//
// Idle slots may then take over part of a task's input, and each such subtask calls Setup and Cleanup. Without the
// declaration that happens only if mrw can see that the functions keep nothing between records.
func (s Step[K, V]) Divisible() Step[K, V] {
	s.last.isDeclared = true
	return s
}

// Divisible is [Step.Divisible] for the maps.
func (m Mapped[K, V]) Divisible() Mapped[K, V] {
	m.Step = m.Step.Divisible()
	return m
}

// taskCode is the job's own code that runs in a step's maps, or in its reducers.
type taskCode struct {
	functions  []any
	isDeclared bool // by a call of Divisible
	hasCleanup bool
	// These are examined only when needed, since every task builds every earlier step.
	combined, reduced reflect.Type // a map's values if it has a combiner, and a reducer's pairs
}

func (c taskCode) combinesFloats() bool { return c.combined != nil && holdsFloat(c.combined) }

// keptWhole says why a task is not divided. It suggests Divisible, unless the job is compiled in.
func (c taskCode) keptWhole(kind wire.TaskKind, cause any) *wire.KeptWhole {
	why := &wire.KeptWhole{Cause: fmt.Sprint(cause)}
	if !slices.ContainsFunc(c.functions, isCompiledIn) {
		why.Remedy = fmt.Sprint("if the result does not depend on where a task begins and ends, add .Divisible() after the ", kind)
	}
	return why
}

// state reads the variables of the functions. It returns neither a state nor an error if there is nothing to watch.
func (c taskCode) state(ignored ...unsafe.Pointer) (*closure.State, error) {
	switch own := slices.DeleteFunc(slices.Clone(c.functions), isAPI); {
	case c.isDeclared:
	case c.hasCleanup:
		return nil, errors.New("it has a Cleanup, which sees where a task ends")
	case c.combinesFloats():
		return nil, errors.New("its combiner is given floats, whose sum depends on how they are grouped")
	case len(own) > 0 || c.reduced != nil && holdsOwnMethods(c.reduced):
		return closure.StateOf(own, ignored...)
	}
	return nil, nil
}

// isAPI reports whether a function belongs to this package, and not to the job. A nil one does.
func isAPI(function any) bool { return reflect.ValueOf(function).IsNil() || closure.IsAPI(function) }

// examine returns a function that looks in the code for a reason to keep the tasks whole. What they do as they run is left to watch.
func (c taskCode) examine(kind wire.TaskKind) engine.Objection {
	return func() *wire.KeptWhole {
		state, err := c.state()
		if state != nil {
			err = state.UsesGlobals()
		}
		if err != nil {
			return c.keptWhole(kind, err)
		}
		return nil
	}
}

// watch is called after any set-up, and has the task stay whole if its functions change their variables from here on.
func (c taskCode) watch(t *engine.Task, ignored ...unsafe.Pointer) {
	if !t.MayBeDivided() {
		return
	}
	kind := t.Attempt.Task.Kind
	switch state, err := c.state(ignored...); {
	case err != nil:
		t.KeepWhole(*c.keptWhole(kind, err))
	case state != nil:
		t.WatchState(func() *wire.KeptWhole {
			if err := state.Changed(); err != nil {
				return c.keptWhole(kind, err)
			}
			return nil
		})
	}
}

// startInput is called just before a task's first record or key.
func (t *Task) startInput() {
	if !t.code.isDeclared {
		t.engine.EndSetup()
	}
	t.code.watch(t.engine)
}

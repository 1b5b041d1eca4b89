package engine

import (
	"cmp"
	"slices"

	"mrw/wire"
)

// A map or a reduce may be asked to divide its task. It then stops at its next record or key, and says in its outcome
// where the rest of its input can be cut. It refuses unless the result is sure not to depend on that.
//
// A task that has only some of its planned input, or more, checks the same things as it goes. If one fails, the
// scheduler has the task run as it was planned.

// Objection returns why a task must stay whole, or nil.
type Objection func() *wire.KeptWhole

// divisibility is what a task knows about whether its result depends on where its input begins and ends.
type divisibility struct {
	keptWhole *wire.KeptWhole // set once job code has done something that a subtask cannot
	changes   []Objection     // each objects if job code has changed what it keeps from one record or key to the next
}

// hasUnplannedInput reports whether the attempt is a subtask, or a map of merged splits.
func (t *Task) hasUnplannedInput() bool { return !t.outcome.Range.IsWhole() || t.Split.Merged }

// KeepWhole is called when job code is about to do what a subtask cannot. It does not return in one.
func (t *Task) KeepWhole(why wire.KeptWhole) {
	if t.hasUnplannedInput() {
		t.Abort(divisionError{why})
	} else if t.keptWhole == nil {
		t.keptWhole = &why
	}
}

type divisionError struct{ wire.KeptWhole }

func (e divisionError) Error() string { return e.Cause }

// MayBeDivided reports whether it is worth watching the task's state.
func (t *Task) MayBeDivided() bool {
	return t.Attempt.Task.Kind.TakesSlot() && !t.Job.Options.FixedTasks && t.keptWhole == nil
}

// WatchState is given a function that objects once job code has changed its state. It is called where the input is cut.
func (t *Task) WatchState(changed Objection) { t.changes = append(t.changes, changed) }

func (t *Task) changedState() *wire.KeptWhole {
	for _, changed := range t.changes {
		if why := changed(); why != nil {
			return why
		}
	}
	return nil
}

// checkState is called where the next record or key is to find the state that the first one did.
func (t *Task) checkState() error {
	if why := t.changedState(); why != nil {
		return divisionError{*why}
	}
	return nil
}

// EndSetup is called before the first record or key. What Setup has added to counters must count once for each planned
// task, so all subtasks but the first drop it, and a map of merged splits gives up.
func (t *Task) EndSetup() {
	if t.Split.Merged && len(t.jobCounters) > 0 {
		t.KeepWhole(wire.KeptWhole{Cause: "its set-up adds to a counter"})
	} else if t.Range.From != "" {
		clear(t.jobCounters)
	}
}

// cutter knows how far a task is in its input, and where the rest can be cut.
type cutter interface {
	// stop returns the position of the next record or key, if subtasks can start there.
	stop() (_ wire.Position, ok bool)
	// fraction is how much of the attempt's range has been done.
	fraction() float64
	// cuts divides what follows a position into about as many equal ranges as are asked for.
	cuts(from wire.Position, ranges int) ([]wire.Position, error)
}

// divideIfAsked reports whether the attempt has divided its task, and must stop.
func (t stepTask) divideIfAsked(at cutter) (stop bool) {
	subtasks := int(t.Progress.subtasks.Swap(0))
	if subtasks == 0 {
		return false
	}
	division, why := t.divide(at, subtasks)
	t.outcome.Division = division
	if t.Progress.keptWhole.Store(why); division != nil && division.Done > 0 {
		t.outcome.Range.To = division.Cuts[0]
	}
	return division != nil
}

func (t stepTask) divide(at cutter, subtasks int) (*wire.Division, *wire.KeptWhole) {
	if why := t.objection(); why != nil {
		return nil, why
	}
	from, keeps := at.stop()
	done := min(max(at.fraction(), 0.001), 0.999)
	if !keeps || !t.canJoinPart() {
		// Subtasks that start over must still end well before this attempt would.
		if done > 0.75*(1-1/float64(subtasks)) {
			return nil, &wire.KeptWhole{Cause: "its work so far could not be kept"}
		}
		from, done = t.Range.From, 0
	}
	cuts, err := at.cuts(from, subtasks)
	if err != nil || len(cuts) == 0 { // the attempt will meet any error itself
		return nil, &wire.KeptWhole{Cause: "the rest of its input cannot be cut"}
	} else if done > 0 {
		cuts = slices.Insert(cuts, 0, from)
	}
	return &wire.Division{Cuts: cuts, Done: done}, nil
}

func (t stepTask) objection() *wire.KeptWhole {
	switch why := cmp.Or(t.keptWhole, t.changedState()); {
	case why != nil:
		return why
	case t.isBoundByWriting():
		return &wire.KeptWhole{Cause: "a join would take about as long as the task does"}
	case t.hasUnplannedInput():
		return nil // the functions have been examined
	case t.Attempt.Task.Kind == wire.Map:
		return t.step.KeepMapsWhole()
	}
	return t.step.KeepReducesWhole()
}

// endSubtask checks what the next subtask has assumed: that this one leaves the state as it found it.
func (t stepTask) endSubtask() error {
	if t.Range.To == "" || t.outcome.Division != nil {
		return nil
	}
	return t.checkState()
}

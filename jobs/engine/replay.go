package engine

import (
	"fmt"
	"runtime"

	"mrw/wire"
)

// replay is an attempt of a map or a reduce while it runs the job's program up to its own step.
type replay struct {
	basicRole
	*Driver
	ranTask bool // it has reached its own step, and has run its task
}

func (r *replay) run(program Program) error {
	if err := program(r.Driver); err != nil {
		return err
	}
	return errStepDiffers(r.finished)
}

// enterStep is where a task leaves the program. An earlier step only has its result returned. The
// attempt's own step has its task run, and then the goroutine ends, so the rest of the program never does.
func (r *replay) enterStep(index int, step *Step) error {
	isOwn := index == r.Attempt.Task.Step
	plan, err := r.loggedPlan(index, step, !isOwn)
	if err != nil || !isOwn {
		return err
	} else if plan == nil {
		return errStepDiffers(index)
	} else if err := r.checkVariables(index, step); err != nil {
		return err
	}
	r.inTask, r.process.Used = true, true
	r.fail(r.runTask(stepTask{Task: r.Task, step: step, plan: plan}))
	r.ranTask = true
	runtime.Goexit()
	return nil
}

func (r *replay) runTask(common stepTask) (err error) {
	var task interface {
		role
		run() error
	}
	switch r.Attempt.Task.Kind {
	case wire.Map:
		task = mapTask{common}
	case wire.Join:
		task = joinTask{common}
	default:
		task = reduceTask{common}
	}
	r.role = task
	if err := task.run(); err != nil || r.outcome.Failure != nil {
		return err
	} else if err := common.endSubtask(); err != nil {
		return err
	}
	return r.commitExtras()
}

// stepTask is what a map, a reduce and a join have in common.
type stepTask struct {
	basicRole
	*Task
	step *Step
	plan *wire.Plan
}

func (t stepTask) extraOutput(name string) string {
	if t.Job.Options.MergesPartitions() { // whose folder has the extra outputs of other jobs too
		name += "-" + string(t.Job.ID)
	}
	switch {
	case t.Job.Output == "":
		return ""
	case t.step.IsOutput:
		return name
	}
	return fmt.Sprint(name, "-step", t.Attempt.Task.Step+1)
}

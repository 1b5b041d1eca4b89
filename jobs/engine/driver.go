package engine

import (
	"runtime"

	"mrw/wire"
)

// Driver is one run of a job's program: the real one, or a task's replay of it.
type Driver struct {
	*Task
	steps, prints int
	outputStep    *int
	stepErr       error // a failed step fails the job, even if the program goes on
	skipped       int64 // bad records, in the steps so far
}

func (d *Driver) replaying() bool { return d.Attempt.Task.Kind != wire.Driver }

func (d *Driver) run(program Program) (err error) {
	if d.replaying() {
		if err := program(d); err != nil {
			return err
		}
		return inconstant(d.steps)
	}
	if d.Job.Output == "" {
		return program(d)
	}
	publication, err := wire.GetPublication.Call(d.Context, d.process.Master, d.Attempt)
	if err == nil && publication == nil {
		publication, err = d.produce(program)
	}
	if err != nil {
		return err
	}
	d.publishing = true
	return d.publish(*publication)
}

// Run returns the result of the program's next step. In a task of that step it
// runs the task instead, and does not return.
func (d *Driver) Run(step *Step) (*wire.StepResult, error) {
	if d.stepErr != nil {
		return nil, d.stepErr
	}
	result, err := d.runStep(step)
	d.stepErr = err
	if err != nil {
		d.fail(err)
	}
	return result, err
}

func (d *Driver) runStep(step *Step) (*wire.StepResult, error) {
	index := d.steps
	d.steps++
	if step.IsOutput && d.outputStep != nil {
		return nil, wire.Errorf(wire.ErrInvalid, "steps %d and %d both write the job's output", *d.outputStep+1, index+1)
	} else if step.IsOutput {
		d.outputStep = &index
	}
	isOwnStep := d.replaying() && index == d.Attempt.Task.Step
	state, err := d.stepState(index, d.replaying() && !isOwnStep)
	switch {
	case err != nil:
	case state.Plan == nil:
		err = d.plan(index, step)
	case state.Plan.Fingerprint != step.fingerprint():
		err = inconstant(index)
	case isOwnStep:
		d.runTask(step, state.Plan)
	}
	if err == nil {
		state, err = d.stepState(index, true)
	}
	if err == nil {
		d.skipped += state.Result.Counters[wire.SkippedRecords]
		if d.skipped > d.Job.Options.SkipBad {
			err = wire.Errorf(wire.ErrInvalid, "the input has %d bad records, which is more than --skip-bad %d allows", d.skipped, d.Job.Options.SkipBad)
		}
	}
	return state.Result, err
}

func (d *Driver) runTask(step *Step, plan *wire.Plan) {
	d.inOutputStep = step.IsOutput
	if d.Attempt.Task.Kind == wire.Map {
		d.fail(d.runMap(step, plan))
	} else {
		d.fail(d.runReduce(step, plan))
	}
	if d.outcome.Failure == nil {
		d.fail(d.commitExtras())
	}
	d.ended = true
	runtime.Goexit()
}

func inconstant(step int) error {
	return wire.Errorf(wire.ErrInvalid, "step %d differs between two runs of the job's driver, which must do the same every time", step+1)
}

func (d *Driver) stepState(index int, needResult bool) (wire.StepState, error) {
	p := d.process
	for len(p.steps) <= index {
		p.steps = append(p.steps, wire.StepState{})
	}
	known := &p.steps[index]
	if known.Result != nil || known.Plan != nil && !needResult {
		return *known, nil
	}
	var err error
	asked := wire.StepQuery{Attempt: d.Attempt, Step: index, AwaitResult: needResult}
	d.Pulse.await(func() { *known, err = wire.GetStep.Call(d.Context, p.Master, asked) })
	return *known, err
}

// Print shows text to the user, once however often the program runs.
func (d *Driver) Print(text string) {
	if d.replaying() {
		return
	}
	if _, err := wire.Print.Call(d.Context, d.process.Master, wire.PrintRequest{Attempt: d.Attempt, Index: d.prints, Text: text}); err != nil {
		d.Abort(err)
	}
	d.prints++
}

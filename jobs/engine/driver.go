package engine

import (
	"cmp"
	"time"

	"mrw/wire"
	"mrw/wire/rpc"
)

// Driver is one run of a job's program: by the job's [driverTask], or by a map's or a reduce's [replay].
type Driver struct {
	*Task
	enterStep func(index int, step *Step) error // the method of that driverTask or replay

	finished, onces, prints int // how many steps, calls of Once and prints the program has had
	outputStep              *int
	firstErr                error     // of a step or of Once, which fails the job even if the program goes on
	skipped                 int64     // bad records, in the steps so far
	now                     time.Time // zero until Now is called after the last step
	inOnce                  bool
	inTask                  bool // the program has called a map or reduce function
}

func (d *Driver) replaying() bool { return d.Attempt.Task.Kind != wire.Driver }

// Run returns the result of the program's next step. In a task of that step it
// runs the task instead, and does not return.
func (d *Driver) Run(step *Step) (*wire.StepResult, error) {
	if d.inOnce || d.inTask {
		return nil, d.Fail(wire.Errorf(wire.ErrInvalid, "only the driver can run a step, and not within jobs.Once"))
	} else if d.firstErr != nil {
		return nil, d.firstErr
	}
	result, err := d.runStep(d.finished, step)
	if err != nil {
		return nil, d.Fail(err)
	}
	d.finished++
	d.now = time.Time{}
	return result, nil
}

// Fail has the job fail with err, which it returns, even if the program goes on.
func (d *Driver) Fail(err error) error {
	d.firstErr = cmp.Or(d.firstErr, err)
	d.fail(err)
	return err
}

func (d *Driver) runStep(index int, step *Step) (*wire.StepResult, error) {
	if step.IsOutput && d.outputStep != nil {
		return nil, wire.Errorf(wire.ErrInvalid, "steps %d and %d both write the job's output", *d.outputStep+1, index+1)
	} else if step.IsOutput {
		d.outputStep = &index
	}
	if err := d.enterStep(index, step); err != nil {
		return nil, err
	}
	state, err := d.stepState(index, true)
	if err != nil {
		return nil, err
	}
	return state.Result, d.checkSkipped(state.Result.Counters)
}

// loggedPlan returns the step's plan, or nil if it has none yet. It fails if that was made for another step.
func (d *Driver) loggedPlan(index int, step *Step, needResult bool) (*wire.Plan, error) {
	state, err := d.stepState(index, needResult)
	if err == nil && state.Plan != nil && state.Plan.Fingerprint != step.fingerprint() {
		err = errStepDiffers(index)
	}
	return state.Plan, err
}

func errStepDiffers(step int) error {
	return wire.Errorf(wire.ErrInvalid, "step %d differs between two runs of the job's driver. %s", step+1, replayRemedy)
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
	d.Progress.await(func() { *known, err = rpc.GetStep.Call(d.Context, p.Master, asked) })
	return *known, err
}

// Print shows text to the user, once however often the program runs.
func (d *Driver) Print(text string) {
	if d.replaying() {
		return
	}
	if _, err := rpc.Print.Call(d.Context, d.process.Master, wire.PrintRequest{Attempt: d.Attempt, Index: d.prints, Text: text}); err != nil {
		d.Abort(err)
	}
	d.prints++
}

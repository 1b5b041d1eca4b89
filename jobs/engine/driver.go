package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"

	"mrw/store"
	"mrw/wire"
)

// Driver is one run of a job's program: the real one, or a task's replay of it.
type Driver struct {
	*Task
	steps, prints int
	outputStep    *int
	replacing     bool // an earlier job's output is at the output path
}

func (d *Driver) replaying() bool { return d.Attempt.Task.Kind != wire.Driver }

func (d *Driver) output() store.Output {
	return store.Output{Store: d.process.Store, Path: d.Job.Output, Scratch: d.Job.Scratch}
}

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

// produce runs the program, and takes the job to its point of no return.
func (d *Driver) produce(program Program) (_ *wire.Publication, err error) {
	if d.replacing, err = d.output().Check(d.Context, d.Job.Options.Overwrite); err != nil {
		return nil, err
	}
	if err := program(d); err != nil {
		return nil, err
	}
	if d.outputStep == nil {
		return nil, fmt.Errorf("the job ended without writing %s", d.Job.Output)
	}
	if err := d.replaceLostParts(*d.outputStep); err != nil {
		return nil, err
	}
	// Much time may have passed since the first look.
	if d.replacing, err = d.output().Check(d.Context, d.Job.Options.Overwrite); err != nil {
		return nil, err
	}
	request := wire.PublishRequest{Attempt: d.Attempt, Publication: wire.Publication{Step: *d.outputStep, Replace: d.replacing}}
	_, err = wire.Publish.Call(d.Context, d.process.Master, request)
	return &request.Publication, err
}

// replaceLostParts has the tasks whose parts have not lasted run again, until all are there.
func (d *Driver) replaceLostParts(step int) error {
	for {
		state, err := d.stepState(step, true)
		if err != nil {
			return err
		}
		report := wire.LostPartsReport{Attempt: d.Attempt, Step: step}
		for i, part := range state.Result.Parts {
			d.Pulse.Beat()
			entry, err := d.process.Store.Stat(d.Context, part.Path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			} else if err != nil || entry.Size != part.Size || !entry.Readable() {
				report.Parts = append(report.Parts, i)
			}
		}
		if len(report.Parts) == 0 {
			return nil
		}
		d.process.steps[step].Result = nil
		if err := d.process.Store.MkdirAll(d.Context, d.Job.Scratch); err != nil {
			return err
		}
		if _, err := wire.ReportLostParts.Call(d.Context, d.process.Master, report); err != nil {
			return err
		}
	}
}

func (d *Driver) publish(publication wire.Publication) error {
	state, err := d.stepState(publication.Step, true)
	if err != nil {
		return err
	}
	pattern := "part-r-%05d"
	if state.Plan.Reducers == 0 {
		pattern = "part-m-%05d"
	}
	parts := make([]store.NamedPart, len(state.Result.Parts))
	for i, part := range state.Result.Parts {
		parts[i] = store.NamedPart{Part: part, Name: fmt.Sprintf(pattern, i)}
	}
	return d.output().Publish(d.Context, parts, publication.Replace)
}

// Run returns the result of the program's next step. In a task of that step it
// runs the task instead, and does not return.
func (d *Driver) Run(step *Step) (*wire.StepResult, error) {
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
	if err != nil {
		d.fail(err) // a failed step fails the job, even if the program goes on
	}
	return state.Result, err
}

func (d *Driver) runTask(step *Step, plan *wire.Plan) {
	d.InputRecords, d.outcome.Counters = 0, wire.Counters{} // what the replay read is not the task's
	if d.Attempt.Task.Kind == wire.Map {
		d.fail(d.runMap(step, plan))
	} else {
		d.fail(d.runReduce(step, plan))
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

// ReadAll reads whole files, in the driver itself.
func (d *Driver) ReadAll(paths []wire.Path, read ReadPiece) error {
	files, err := d.listInput(paths)
	if err != nil {
		return err
	}
	for _, file := range files {
		d.File = file.Path
		if err := d.readPiece(pieceOf(file, 0, file.Size), read, func(int64) { d.Pulse.Beat() }); err != nil {
			return err
		}
	}
	d.File, d.Offset = "", noOffset
	return nil
}

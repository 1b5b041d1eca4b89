package engine

import (
	"cmp"
	"fmt"

	"mrw/store"
	"mrw/wire"
)

func (t *Task) output() store.Output {
	return store.Output{Store: t.process.Store, Path: t.Job.Output, Scratch: t.Job.Scratch}
}

// produce runs the program, and takes the job to its point of no return.
func (d *Driver) produce(program Program) (_ *wire.Publication, err error) {
	if d.replacing, err = d.output().Check(d.Context, d.Job.Options.Overwrite); err != nil {
		return nil, err
	}
	if err := cmp.Or(program(d), d.stepErr); err != nil {
		return nil, err
	}
	if d.outputStep == nil {
		return nil, fmt.Errorf("the job ended without writing %s", d.Job.Output)
	}
	if err := d.replaceLostParts(*d.outputStep); err != nil {
		return nil, err
	}
	if err := d.checkExtras(); err != nil {
		return nil, err
	}
	// Much time may have passed since the first look.
	if d.replacing, err = d.output().Check(d.Context, d.Job.Options.Overwrite); err != nil {
		return nil, err
	}
	request := wire.PublishRequest{Attempt: d.Attempt, Publication: wire.Publication{Step: *d.outputStep, Steps: d.steps, Replace: d.replacing}}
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
			if whole, err := d.isWhole(part); err != nil {
				return err
			} else if !whole {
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

func (d *Driver) isWhole(part wire.Part) (bool, error) {
	d.Pulse.Beat()
	return d.output().IsWhole(d.Context, part)
}

func (d *Driver) extrasOf(steps int) (extras []wire.NamedPart, err error) {
	for step := range steps {
		state, err := d.stepState(step, true)
		if err != nil {
			return nil, err
		}
		extras = append(extras, state.Result.Extras...)
	}
	return extras, nil
}

// checkExtras can only fail the job, as their steps may be long past.
func (d *Driver) checkExtras() error {
	extras, err := d.extrasOf(d.steps)
	for i := 0; i < len(extras) && err == nil; i++ {
		var whole bool
		if whole, err = d.isWhole(extras[i].Part); err == nil && !whole {
			err = wire.Errorf(wire.ErrMissing, "%s was lost before the job could be published", extras[i].Name)
		}
	}
	return err
}

func (d *Driver) publish(publication wire.Publication) error {
	parts, err := d.extrasOf(publication.Steps)
	if err != nil {
		return err
	}
	state, writer := d.process.steps[publication.Step], wire.Reduce
	if state.Plan.Reducers == 0 {
		writer = wire.Map
	}
	for i, part := range state.Result.Parts {
		parts = append(parts, wire.NamedPart{Part: part, Name: d.partName("part", writer, i)})
	}
	return d.output().Publish(d.Context, parts, publication.Replace)
}

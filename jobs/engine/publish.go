package engine

import (
	"errors"
	"slices"

	"mrw/store"
	"mrw/wire"
)

func (t *Task) output() store.Output {
	removal := &wire.Removal{User: t.Job.Submitter, SkipTrash: t.Job.Options.SkipTrash}
	return store.Output{Store: t.process.Store, Path: t.Job.Output, Scratch: t.Job.Scratch, Removal: removal}
}

// outputFiles returns the files that the tasks of the output step wrote their pairs to, and the extra outputs of all steps.
func (d *Driver) outputFiles(outputStep, steps int) (parts, extras []wire.NamedPart, err error) {
	for step := range steps {
		state, err := d.stepState(step, true)
		if err != nil {
			return nil, nil, err
		}
		for _, file := range state.Result.Extras {
			if file.Folder() != "" {
				parts = append(parts, file)
			} else {
				extras = append(extras, file)
			}
		}
	}
	state, writer := d.process.steps[outputStep], wire.Reduce
	if state.Plan.Columns != nil {
		return parts, extras, nil
	} else if state.Plan.Reducers == 0 {
		writer = wire.Map
	}
	for i, part := range state.Result.Parts {
		parts = append(parts, wire.NamedPart{Part: part, Name: d.partName(mainOutput, state.Plan.Form, writer, i), Task: i})
	}
	return parts, extras, nil
}

// publisher is the driver's attempt once the job can no longer be killed. A failure has it tried again.
type publisher struct {
	basicRole
	*Driver
}

// publish has the tasks run again whose uploads to S3 turn out to be lost.
func (d publisher) publish(publication wire.Publication) error {
	for {
		parts, extras, err := d.outputFiles(publication.Step, publication.Steps)
		if err != nil {
			return err
		}
		if options := d.Job.Options; options.MergesPartitions() {
			err = d.output().PublishMerge(d.Context, append(extras, parts...), options.ReplacePartitions)
		} else {
			err = d.output().Publish(d.Context, append(extras, parts...), publication.Replace)
		}
		lost, isLost := errors.AsType[*store.LostUploadsError](err)
		if !isLost {
			return err
		}
		report := wire.LostPartsReport{Attempt: d.Attempt, Step: publication.Step}
		for _, part := range parts {
			if _, found := slices.BinarySearch(lost.Names, part.Name); found {
				report.Parts = append(report.Parts, part.Task)
			}
		}
		if len(report.Parts) == 0 {
			return err // only extra outputs are lost, and their tasks cannot run again
		} else if err := d.rerun(report); err != nil {
			return err
		}
		publication.Replace = true // as the master has now logged
	}
}

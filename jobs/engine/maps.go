package engine

import (
	"bufio"

	"mrw/shuffle"
	"mrw/wire"
)

func (t *Task) newWorkspace() *shuffle.Workspace {
	return shuffle.NewWorkspace(t.process.Memory, t.process.ScratchDir, t.Job.Options.FanIn, t.Pulse.Beat)
}

func (t *Task) runMap(step *Step, plan *wire.Plan) error {
	defer func() {
		t.outcome.Counters[wire.MapInputRecords] = t.InputRecords
		t.outcome.Counters[wire.MapOutputRecords] = t.Emitted
	}()
	if step.MapOnly != nil {
		return t.writePart(step, func(part *bufio.Writer) error { return step.MapOnly(t, part) })
	}
	space := t.newWorkspace()
	defer space.Close()
	sorter, err := step.Map(t, space, step.partitioning(plan))
	if err != nil {
		return err
	}
	t.endInput()
	t.outcome.Digest, err = sorter.Finish(t.process.MapOutputPath(t.Attempt))
	t.outcome.Counters[wire.SpilledRecords] = space.Spilled
	return err
}

package engine

import (
	"fmt"

	"mrw/wire"
)

// skippedOutput starts with an underscore, so that later jobs do not read it.
const skippedOutput = "_skipped"

// Reject deals with a record that job code has found bad. It returns the error
// that fails the job, unless the job may skip the record.
func (t *Task) Reject(record string, reason error) error { return t.role.reject(t, record, reason) }

func describeBadRecord(record string, reason error) string {
	const shown = 200
	return fmt.Sprintf("%v, in the record %.*q", reason, shown, record)
}

func (mapTask) reject(t *Task, record string, reason error) error {
	switch allowed, description := t.Job.Options.SkipBad, describeBadRecord(record, reason); {
	case allowed == 0:
		return wire.Errorf(wire.ErrInvalid, "%s (--skip-bad N skips up to N such records)", description)
	case t.outcome.Counters[wire.SkippedRecords] == allowed:
		return wire.Errorf(wire.ErrInvalid, "%s, and that is more bad records than --skip-bad %d allows", description, allowed)
	}
	t.outcome.Counters[wire.SkippedRecords]++
	if saved := t.Extra(skippedOutput, wire.PartForm{}); saved != nil {
		_, err := fmt.Fprintf(saved, "%s\t%d\t%v\t%s\n", t.File, t.Offset, reason, record)
		return err
	}
	return nil
}

// checkSkipped adds up a finished step's bad records.
func (d *Driver) checkSkipped(step wire.Counters) error {
	skipped, allowed := step[wire.SkippedRecords], d.Job.Options.SkipBad
	d.skipped += skipped
	if d.skipped > allowed {
		return wire.Errorf(wire.ErrInvalid, "the input has %d bad records, which is more than --skip-bad %d allows", d.skipped, allowed)
	} else if skipped > 0 && skipped >= step[wire.MapInputRecords] && step[wire.MapOutputRecords] == 0 {
		return wire.Errorf(wire.ErrInvalid, "every record of the input is bad, so --skip-bad would leave nothing: run the job without it to see why")
	}
	return nil
}

package engine

import (
	"mrw/store"
	"mrw/wire"
)

// role is what a [Task] is being used for. There is a type for each: [driverTask], [publisher],
// [sampler], [replay], [mapTask], [reduceTask], [joinTask] and [sideReader].
type role interface {
	// reject deals with a bad record. It returns the error that fails the job, unless the record may be skipped.
	reject(t *Task, record string, reason error) error
	// extraOutput returns what the files of a named output are called, or "" if they are not kept.
	extraOutput(name string) string
	// checkInput is given the files that have been found at some paths.
	checkInput(paths []wire.Path, files []store.Entry) error
	// blame is for an error that is no worker's or request's.
	blame() wire.Blame
}

// basicRole skips no record and keeps no output.
type basicRole struct{}

func (basicRole) reject(_ *Task, record string, reason error) error {
	return wire.Errorf(wire.ErrInvalid, "%s", describeBadRecord(record, reason))
}

func (basicRole) extraOutput(string) string { return "" }

func (basicRole) checkInput([]wire.Path, []store.Entry) error { return nil }

func (basicRole) blame() wire.Blame { return wire.BlameJob }

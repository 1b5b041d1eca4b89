package jobs

import (
	"errors"
	"fmt"

	"mrw/jobs/engine"
	"mrw/wire"
)

// BadRecord is the error for a mapper to return when the fault lies with its
// record. The job fails at once, showing the record and its place, unless
// --skip-bad allows it to be skipped. What the mapper has emitted stands.
func BadRecord(format string, args ...any) error { return badRecord{fmt.Errorf(format, args...)} }

// BadInput is the error for a fault that is no single record's, such as a missing column.
// The job fails at once, whatever --skip-bad allows.
func BadInput(format string, args ...any) error { return wire.Errorf(wire.ErrInvalid, format, args...) }

type badRecord struct{ error }

func (b badRecord) Unwrap() error { return b.error }

// rejectIfBad takes the error that job code has returned for a record. A [BadRecord] is skipped if --skip-bad
// allows that, and otherwise fails the job. Any other error is returned as it is.
func rejectIfBad[R any](t *engine.Task, record R, err error) error {
	if err == nil {
		return nil
	} else if _, isBad := errors.AsType[badRecord](err); !isBad {
		return err
	}
	appendColumns, noText := tabbed[R]()
	if noText != nil {
		return t.Reject(fmt.Sprint(record), err)
	}
	text := appendColumns(nil, record)
	return t.Reject(string(text[:max(len(text)-1, 0)]), err)
}

package jobs

import (
	"errors"
	"fmt"

	"mrw/jobs/engine"
)

// BadRecord is the error for a mapper to return when the fault lies with its
// record. The job fails at once, showing the record and its place, unless
// --skip-bad allows it to be skipped. What the mapper has emitted stands.
func BadRecord(format string, args ...any) error { return badRecord{fmt.Errorf(format, args...)} }

type badRecord struct{ error }

func (b badRecord) Unwrap() error { return b.error }

// judge returns what becomes of an error of job code about a record.
func judge[R any](t *engine.Task, record R, err error) error {
	if err == nil {
		return nil
	} else if _, isBad := errors.AsType[badRecord](err); !isBad {
		return err
	}
	text := columnsOf[R]()(nil, record)
	return t.Reject(string(text[:max(len(text)-1, 0)]), err)
}

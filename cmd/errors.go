package cmd

import (
	"errors"
	"fmt"
	"os"

	"mrw/client"
	"mrw/wire"
)

// usageError is a mistake in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// asUsage marks an error that a package has found in what the user gave it.
func asUsage(err error) error {
	if errors.Is(err, wire.ErrInvalid) {
		return usageError{err}
	}
	return err
}

// errReported is a failure that the command has already explained.
var errReported = errors.New("reported")

// reportedError is an error that matches errReported too.
type reportedError struct{ error }

func (r reportedError) Unwrap() []error { return []error{errReported, r.error} }

// report prints err, and returns an error that stands for it and will not be printed again.
func report(err error) error {
	if err != nil && !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "mrw:", printableLine(err.Error()))
		return reportedError{err}
	}
	return err
}

func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	_, inRequest := errors.AsType[*client.UsageError](err)
	if _, inSyntax := errors.AsType[usageError](report(err)); inSyntax || inRequest {
		return 2
	}
	return 1
}

package engine

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
	"syscall"

	"mrw/internal/disks"
	"mrw/shuffle"
	"mrw/store/blocks"
	"mrw/wire"
)

// aborted is the panic with which Abort leaves job code.
type aborted struct{}

// Abort fails the attempt from a place that can return no error.
func (t *Task) Abort(err error) {
	t.fail(err)
	panic(aborted{})
}

func (t *Task) recoverPanic() {
	if value := recover(); value != nil && t.outcome.Failure == nil {
		t.outcome.Failure = &wire.Failure{Blame: wire.BlameJob, Message: fmt.Sprintf("panic: %v", value), Detail: jobFrames()}
	}
}

// jobFrames lists the frames of a panic that are the job's own, up to the engine.
func jobFrames() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	here, _ := frames.Next()
	engineDir := path.Dir(here.File)
	apiDir := path.Dir(engineDir)
	var kept []string
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		dir := path.Dir(frame.File)
		if dir != engineDir && dir != apiDir && !strings.HasPrefix(dir, apiDir+"/internal/") && !strings.HasPrefix(frame.Function, "runtime.") {
			kept = append(kept, fmt.Sprintf("%s\n\t%s:%d", frame.Function, frame.File, frame.Line))
		} else if dir == engineDir && len(kept) > 0 {
			break
		}
	}
	return strings.Join(kept, "\n")
}

// Detailed is an error with some lines that explain it, such as the end of a log.
type Detailed struct {
	Err    error
	Detail string
}

func (d Detailed) Error() string { return d.Err.Error() }

func (d Detailed) Unwrap() error { return d.Err }

// fail records the attempt's first error, and who is to blame for it.
func (t *Task) fail(err error) {
	if err == nil || t.outcome.Failure != nil {
		return
	}
	t.outcome.Failure = &wire.Failure{Blame: t.blameFor(err), Message: err.Error()}
	if t.outcome.Failure.Blame == wire.BlameWorker && disks.IsFull(err) {
		t.outcome.Failure.Message, t.outcome.Failure.NoRoom = "the disk has no room for the shuffle: "+err.Error(), true
	}
	if detailed, ok := errors.AsType[Detailed](err); ok {
		t.outcome.Failure.Detail = detailed.Detail
	}
	if whole, ok := errors.AsType[divisionError](err); ok {
		t.outcome.Failure.Blame, t.outcome.Failure.Remedy = wire.BlameDivision, whole.Remedy
	}
	if lost, ok := errors.AsType[*shuffle.MapOutputError](err); ok && !errors.Is(err, syscall.EMFILE) { // else the output may be sound
		t.outcome.Failure.Blame, t.outcome.Failure.Source = wire.BlameMapOutput, lost.Source
	}
}

func (t *Task) blameFor(err error) wire.Blame {
	code, _ := errors.AsType[wire.Code](err)
	_, inPipeline := errors.AsType[*blocks.HeadError](err)
	switch {
	case errors.Is(err, errUsedProcess):
		return wire.BlameProcess
	case t.process.isDiskFault(err):
		return wire.BlameWorker
	case inPipeline || t.Context.Err() != nil || errors.Is(err, wire.ErrUnavailable) || code == wire.ErrStale:
		return wire.BlameNobody
	case errors.Is(code, wire.ErrInvalid) || code == wire.ErrMissing || code == wire.ErrFull:
		return wire.BlameRequest
	}
	return t.role.blame()
}

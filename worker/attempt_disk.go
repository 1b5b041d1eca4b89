package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"mrw/internal/disks"
	"mrw/wire"
	"mrw/worker/task"
)

const (
	// A disk on which an attempt has failed, for example for lack of room, is avoided for this long.
	faultAvoidance = 30 * time.Second
	// An attempt that has not ended this long after a disk was found to hang is left behind.
	stuckAttemptGrace = 3 * time.Second
)

// scratch is the folder that one attempt writes to.
type scratch struct {
	*folder
	period context.Context // of its disk, in which the attempt started
}

// faulted lists the disks that attempts should avoid.
func (s *folders) faulted() (avoided []*disks.Disk) {
	for _, f := range s.all {
		if at := f.faultedAt.Load(); at != nil && time.Since(*at) < faultAvoidance {
			avoided = append(avoided, f.Disk)
		}
	}
	return avoided
}

// chooseScratch returns a folder even if none works, as many attempts write nothing.
func (s *folders) chooseScratch() *folder {
	d := s.set.Choose(disks.ForScratch, 0, s.faulted()...)
	if d == nil {
		d = s.set.Choose(disks.ForScratch, 0)
	}
	i := slices.IndexFunc(s.all, func(f *folder) bool { return f.Disk == d || d == nil && !f.Status().IsStalled() })
	return s.all[max(i, 0)]
}

// dirsFor tells a task process where to write and where to look.
func (s *folders) dirsFor(own *folder) task.Dirs {
	dirs := task.Dirs{Scratch: own.Join(scratchDir), Blocks: s.blockDirs()}
	var failed []string // which may come back, and get map output, while a reducer runs
	for _, f := range s.all {
		if f.Status().State == disks.Working {
			dirs.Outputs = append(dirs.Outputs, f.Join(scratchDir))
		} else {
			failed = append(failed, f.Join(scratchDir))
		}
	}
	dirs.Outputs = append(dirs.Outputs, failed...)
	return dirs
}

// run returns when the attempt has ended and its slot is free.
//
// The attempt is killed if its disk fails, except for a driver, which seldom needs one. If any disk
// hangs, every attempt is killed, as each may be reading blocks or map output from it.
func (r *runner) run(ctx context.Context, assigned wire.Assignment, divide <-chan wire.DivideOrder) wire.Outcome {
	own := r.folders.chooseScratch()
	status := own.Status()
	on := scratch{own, status.Period}
	if assigned.Attempt.Task.Kind == wire.Cleanup {
		return r.runOn(ctx, on, assigned, divide)
	} else if status.IsStalled() {
		return failedBy(wire.BlameWorker, assigned.Attempt, &disks.ChangeError{Path: own.Path, Cause: status.Cause})
	}
	isTask := assigned.Attempt.Task.Kind != wire.Driver
	if isTask {
		own.AddLoad(1)
		defer own.AddLoad(-1)
	}
	attemptCtx, kill := context.WithCancelCause(ctx)
	defer kill(nil)
	stuck := make(chan error, len(r.folders.all))
	var periods []context.Context
	for _, f := range r.folders.all {
		period := f.Status().Period
		if f == own {
			period = on.period
		}
		periods = append(periods, period)
		defer context.AfterFunc(period, func() {
			if cause := context.Cause(period); errors.Is(cause, disks.ErrStalled) {
				kill(cause)
				time.AfterFunc(stuckAttemptGrace, func() { stuck <- cause })
			} else if f == own && isTask {
				kill(cause)
			}
		})()
	}

	finished := make(chan wire.Outcome, 1)
	go func() {
		outcome := r.runOn(attemptCtx, on, assigned, divide)
		if outcome.Failure != nil {
			r.folders.reviewBlame(attemptCtx, own, periods, outcome.Failure)
		} else if isTask && on.period.Err() != nil { // its files may have gone from under it
			outcome = failedBy(wire.BlameNobody, assigned.Attempt, context.Cause(on.period))
		}
		if assigned.Attempt.Task.Kind == wire.Map && !r.folders.outputs.record(on, outcome) {
			outcome = failedBy(wire.BlameNobody, assigned.Attempt, context.Cause(on.period))
		}
		finished <- outcome
	}()
	select {
	case outcome := <-finished:
		return outcome
	case cause := <-stuck:
		return failedBy(wire.BlameNobody, assigned.Attempt, cause)
	}
}

func failedBy(who wire.Blame, attempt wire.AttemptID, err error) wire.Outcome {
	return wire.Outcome{Attempt: attempt, Failure: &wire.Failure{Blame: who, Message: err.Error()}}
}

// reviewBlame blames neither the job nor the worker for what one of several disks may have caused.
// The periods are those in which the attempt started.
func (s *folders) reviewBlame(ctx context.Context, own *folder, periods []context.Context, failure *wire.Failure) {
	if len(s.all) == 1 || ctx.Err() != nil || failure.Blame == wire.BlameDivision {
		return
	}
	disks.Check(ctx, s.set.All...)
	switch failure.Blame {
	case wire.BlameMapOutput:
	case wire.BlameWorker:
		now := time.Now()
		own.faultedAt.Store(&now)
		faulted := s.faulted()
		if slices.ContainsFunc(s.set.AtLeast(disks.Working), func(d *disks.Disk) bool { return !slices.Contains(faulted, d) }) {
			failure.Blame = wire.BlameNobody
		}
	default:
		if slices.ContainsFunc(periods, func(period context.Context) bool { return period.Err() != nil }) {
			failure.Blame = wire.BlameNobody
		}
	}
}

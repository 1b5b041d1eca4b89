package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"mrw/internal/disks"
	"mrw/jobs/engine"
	"mrw/wire"
	"mrw/worker/task"
)

var (
	errNoProgress  = errors.New("no progress")
	errCannotStart = errors.New("cannot start a task process")
)

// runner runs the attempts of one session. Its functions are all that it knows of processes and of the network.
type runner struct {
	pool    *warmPool
	folders *folders
	post    func(wire.Report) // to the master

	// findProgram returns the job's executable. If that must first be fetched, it also returns the function that does so.
	findProgram  func(wire.Assignment, *folder) (program string, fetch func(context.Context) error)
	startProcess func(assigned wire.Assignment, program string, log io.Writer) (process, error)
	cleanUp      func(context.Context, wire.Assignment) error
}

// runOn runs an attempt whose disk has been chosen.
func (r *runner) runOn(ctx context.Context, on scratch, assigned wire.Assignment, divide <-chan wire.DivideOrder) wire.Outcome {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	progressed := func() {}
	if timeout := assigned.Job.Options.TaskTimeout; timeout > 0 {
		if assigned.Attempt.Task.Kind == wire.Cleanup {
			timeout = max(timeout, minCleanupTimeout)
		}
		watchdog := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("%w within the --task-timeout of %v", errNoProgress, timeout)) })
		defer watchdog.Stop()
		progressed = func() { watchdog.Reset(timeout) }
	}

	if assigned.Attempt.Task.Kind == wire.Map && assigned.Job.Options.TaskMemory == 0 {
		assigned.OutputRoom = r.folders.outputs.inMemory.reserve(on.outputPath(assigned.Attempt), assigned.Split)
	}
	reported := r.listener(on, assigned.Attempt, progressed)
	var outcome wire.Outcome
	var err error
	if assigned.Attempt.Task.Kind == wire.Cleanup {
		err = watch(ctx, assigned.Attempt, reported, func(ctx context.Context) error { return r.cleanUp(ctx, assigned) })
	} else {
		outcome, err = r.runInProcess(ctx, on, assigned, divide, reported)
	}
	outcome.Attempt = assigned.Attempt
	if err != nil {
		outcome.Failure = &wire.Failure{Blame: wire.BlameJob, Message: err.Error()}
		if crashed, ok := errors.AsType[*exitError](err); ok {
			outcome.Failure.Detail = crashed.log
		}
		if errors.Is(err, errCannotStart) {
			outcome.Failure.Blame = wire.BlameWorker
			outcome.Failure.NoRoom = disks.IsFull(err) // for the job's binary
		} else if ctx.Err() != nil && !errors.Is(err, errNoProgress) || errors.Is(err, wire.ErrUnavailable) {
			outcome.Failure.Blame = wire.BlameNobody
		}
	}
	return outcome
}

// minCleanupTimeout allows for the removal of a large folder, which shows no progress.
const minCleanupTimeout = 10 * time.Minute

// watch does an attempt's work in the worker's own process, and reports its progress as a task process would.
func watch(ctx context.Context, attempt wire.AttemptID, reported func(wire.Report), work func(context.Context) error) error {
	var progress engine.Progress
	finished := make(chan error, 1)
	go func() { finished <- work(progress.Under(ctx)) }()
	ticker := time.NewTicker(task.ProgressInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-finished:
			return err
		case <-ctx.Done(): // the work may be stuck on a hung mount
			return context.Cause(ctx)
		case <-ticker.C:
			if latest, alive := progress.Take(attempt); alive {
				reported(wire.Report{Progress: &latest})
			}
		}
	}
}

func (r *runner) runInProcess(ctx context.Context, on scratch, assigned wire.Assignment, divide <-chan wire.DivideOrder, reported func(wire.Report)) (outcome wire.Outcome, err error) {
	program, fetch := r.findProgram(assigned, on.folder)
	if fetch != nil {
		if err := watch(ctx, assigned.Attempt, reported, fetch); err != nil {
			return outcome, err
		}
	}
	log := &attemptLog{attempt: assigned.Attempt, files: on.files.Load(), send: func(tail wire.LogTail) { r.post(wire.Report{LogTail: &tail}) }}
	defer func() {
		end := log.close(err == nil && outcome.Failure == nil)
		outcome.HasLog = end != ""
		if crashed, ok := errors.AsType[*exitError](err); ok {
			crashed.log = end
		}
	}()
	for {
		p, err := r.pool.acquire(assigned, func() (process, error) { return r.startProcess(assigned, program, log) })
		if err != nil {
			return wire.Outcome{}, err
		}
		outcome, err := p.run(ctx, task.Order{Launch: &assigned, Dirs: r.folders.dirsFor(on.folder)}, divide, log, reported)
		r.pool.release(p, err == nil && outcome.Failure == nil)                   // after a failure, job code may have left anything behind
		if outcome.Failure == nil || outcome.Failure.Blame != wire.BlameProcess { // a new process never fails with BlameProcess, so this ends
			return outcome, err
		}
	}
}

// listener deals with what a task process reports beside its outcome.
func (r *runner) listener(on scratch, attempt wire.AttemptID, progressed func()) func(wire.Report) {
	var last wire.Progress
	return func(report wire.Report) {
		if len(report.Profile) > 0 {
			on.files.Load().save(attempt, wire.Profile, report.Profile)
		} else if report.Progress != nil {
			progressed()
			if *report.Progress != last {
				last = *report.Progress
				r.post(report)
			}
		}
	}
}

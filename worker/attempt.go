package worker

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"mrw/store"
	"mrw/wire"
)

var (
	errNoProgress  = errors.New("no progress")
	errCannotStart = errors.New("cannot start a task process")
)

// runAttempt returns when the attempt has ended and its slot is free.
func (s *session) runAttempt(ctx context.Context, assigned wire.Assignment) wire.Outcome {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	progressed := func() {}
	if timeout := assigned.Job.Options.TaskTimeout; timeout > 0 {
		watchdog := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("%w within the --task-timeout of %v", errNoProgress, timeout)) })
		defer watchdog.Stop()
		progressed = func() { watchdog.Reset(timeout) }
	}

	var outcome wire.Outcome
	var err error
	if assigned.Attempt.Task.Kind == wire.Cleanup {
		err = s.cleanUp(ctx, assigned)
	} else {
		outcome, err = s.runInChild(ctx, assigned, progressed)
	}
	outcome.Attempt = assigned.Attempt
	if err != nil {
		outcome.Failure = &wire.Failure{Blame: wire.BlameJob, Message: err.Error()}
		if crashed, ok := errors.AsType[*crash](err); ok {
			outcome.Failure.Detail = crashed.log
		}
		if errors.Is(err, errCannotStart) {
			outcome.Failure.Blame = wire.BlameWorker
		} else if ctx.Err() != nil && !errors.Is(err, errNoProgress) || errors.Is(err, wire.ErrUnavailable) {
			outcome.Failure.Blame = wire.BlameNobody
		}
	}
	if assigned.Attempt.Task.Kind == wire.Map {
		s.worker.outputs.settle(outcome)
	}
	return outcome
}

// cleanUp needs no process, as it runs no job code.
func (s *session) cleanUp(ctx context.Context, assigned wire.Assignment) error {
	removed := make(chan error, 1)
	go func() {
		all := store.Router{Cluster: store.NewCluster(s.mux, s.worker.peers)}
		err := store.Output{Store: all, Path: assigned.Job.Output, Scratch: assigned.Job.Scratch}.AbortUploads(ctx)
		for i := 0; i < len(assigned.Remove) && err == nil; i++ {
			err = all.RemoveAll(ctx, assigned.Remove[i])
		}
		removed <- err
	}()
	select {
	case err := <-removed:
		return err
	case <-ctx.Done(): // a hung mount
		return context.Cause(ctx)
	}
}

func (s *session) runInChild(ctx context.Context, assigned wire.Assignment, progressed func()) (wire.Outcome, error) {
	executable, err := s.executableFor(ctx, assigned.Job)
	if err != nil {
		return wire.Outcome{}, err
	}
	c, err := s.pool.acquire(assigned.Attempt, executable)
	if shipped, _ := assigned.Job.Program.On(s.worker.Node.Build); shipped != "" && (errors.Is(err, syscall.ENOEXEC) || errors.Is(err, syscall.ENOENT)) {
		return wire.Outcome{}, fmt.Errorf("the job's binary does not run here; was it built with CGO_ENABLED=0? %w", err)
	} else if err != nil {
		return wire.Outcome{}, fmt.Errorf("%w: %w", errCannotStart, err)
	}
	var last wire.Progress
	outcome, err := c.run(ctx, assigned, func(progress wire.Progress) {
		if progressed(); progress != last {
			last = progress
			s.outbox.Post(wire.Report{Progress: &progress})
		}
	})
	// After a failure, job code may have left anything behind.
	s.pool.giveBack(c, err == nil && outcome.Failure == nil)
	return outcome, err
}

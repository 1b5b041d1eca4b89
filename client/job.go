package client

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"

	"mrw/wire"
	"mrw/wire/rpc"
)

// Job is the handle of a submitted job. Its methods may be called concurrently.
type Job struct {
	ID JobID
	// OnStatus, if it is set, is called by a method that waits for the job, about once a second or more often.
	OnStatus func(Status)

	client *Client
	// delivery is where a plain output goes. It is nil unless this user has submitted the job from
	// this machine. The delivery in the job's status is never used, since anyone may have chosen it.
	delivery *delivery
	stdout   io.Writer              // if the output is "-", and this is the handle that submitted it
	final    atomic.Pointer[Status] // once the job is known to have ended
}

// Job returns the handle of an earlier job. If there is none with this ID, its methods fail with [ErrNotFound].
func (c *Client) Job(id JobID) *Job { return &Job{ID: id, client: c, delivery: recordedDelivery(id)} }

// Jobs lists the jobs that the master remembers.
func (c *Client) Jobs(ctx context.Context) ([]Status, error) {
	return rpc.ListJobs.Call(ctx, c.conn, wire.None{})
}

// Status returns the job's present status. A job that has failed is no error here.
func (j *Job) Status(ctx context.Context) (Status, error) {
	return rpc.GetStatus.Call(ctx, j.client.conn, wire.StatusQuery{Job: j.ID})
}

// Wait returns the job's final status, with a [*JobError] unless it has succeeded. If ctx ends, the job goes on.
func (j *Job) Wait(ctx context.Context) (Status, error) { return j.wait(ctx, j.OnStatus) }

func (j *Job) wait(ctx context.Context, onStatus func(Status)) (Status, error) {
	if onStatus == nil {
		onStatus = func(Status) {}
	}
	if j.final.Load() == nil {
		status, err := j.client.conn.Follow(ctx, j.ID, onStatus)
		if err != nil {
			return Status{ID: j.ID}, err
		}
		j.final.Store(&status)
	}
	status := *j.final.Load()
	if status.State == Succeeded {
		return status, nil
	} else if j.delivery != nil {
		forgetDelivery(j.ID)
	}
	return status, &JobError{Status: status}
}

// WaitOrKill is Wait, except that if ctx ends it kills the job, and waits until that has been cleaned up.
func (j *Job) WaitOrKill(ctx context.Context) (Status, error) {
	waiting, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	defer context.AfterFunc(ctx, func() {
		if _, err := rpc.KillJob.Call(waiting, j.client.conn, j.ID); err != nil {
			giveUp(fmt.Errorf("%s may still be running: %w", j.ID, err))
		}
	})()
	status, err := j.Wait(waiting)
	if status.State == Killed {
		err = &JobError{status, ctx.Err()}
	}
	return status, err
}

// Kill stops the job, and waits until what it wrote has been discarded. If the job
// has succeeded or failed first, the error matches [ErrTooLate].
func (j *Job) Kill(ctx context.Context) error {
	if _, err := rpc.KillJob.Call(ctx, j.client.conn, j.ID); err != nil {
		return err
	}
	switch status, err := j.wait(ctx, nil); {
	case status.State == Killed:
		return nil
	case status.State.Ended():
		return fmt.Errorf("%w %s: it %s", ErrTooLate, j.ID, status.State)
	default:
		return err
	}
}

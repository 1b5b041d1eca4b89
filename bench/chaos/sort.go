package chaos

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"mrw/store"
	"mrw/wire"
)

const (
	input   = "mrw:///rows"
	output  = "mrw:///sorted"
	rowSize = 100
	// Several waves of each kind of task, so that a fault can fall anywhere among them.
	mapsPerWorker     = 6
	reducersPerWorker = 4
)

func (t *trial) newJob(name string, args ...wire.Arg) wire.Job {
	job := wire.Job{ID: wire.NewJobID(), Name: name, Args: args}
	if job.Scratch = wire.Staging(job.ID).Join(wire.StagedScratch); len(args) > 1 {
		job.Output = wire.Path(args[1].Text)
	}
	maps := int64(mapsPerWorker * t.Workers)
	job.Options = wire.Options{SplitSize: (t.Size/rowSize + maps - 1) / maps * rowSize, Overwrite: true, NoBackups: t.NoBackups}
	return job
}

func (t *trial) runJob(name string, args ...wire.Arg) (wire.JobStatus, error) {
	return t.follow(t.ctx, t.newJob(name, args...), func(wire.JobStatus) {})
}

func (t *trial) follow(ctx context.Context, job wire.Job, show func(wire.JobStatus)) (status wire.JobStatus, err error) {
	if _, err = wire.SubmitJob.Call(ctx, t.cluster.Client, job); err == nil {
		status, err = t.cluster.Client.Follow(ctx, job.ID, show)
	}
	if err == nil && status.Failure != nil {
		err = fmt.Errorf("%s failed: %s", job.Name, status.Failure.Message)
	}
	return status, err
}

// sort runs terasort under the faults, and returns a hash of its output.
func (t *trial) sort(faults []fault) (status wire.JobStatus, hash string, err error) {
	job := t.newJob("terasort", wire.Arg{Param: "IN", Text: input}, wire.Arg{Param: "OUT", Text: output})
	job.Options.Reducers = reducersPerWorker * t.Workers
	job.Options.TaskRate = int64(2*float64(t.Size)/float64(t.Workers)/t.Duration.Seconds()) + 1 // each byte is read, and written
	t.start, t.status = time.Now(), wire.JobStatus{}

	group, ctx := errgroup.WithContext(t.ctx)
	running, ended := context.WithCancel(ctx)
	group.Go(func() (err error) {
		defer ended()
		status, err = t.follow(ctx, job, func(status wire.JobStatus) { t.observe(status, faults != nil) })
		return err
	})
	group.Go(func() error { return t.inflict(running, faults) })
	if err := group.Wait(); err != nil {
		return status, "", err
	}
	hash, err = t.hashOutput()
	return status, hash, err
}

func (t *trial) observe(status wire.JobStatus, aloud bool) {
	t.mu.Lock()
	news := slices.DeleteFunc(slices.Clone(status.Events), func(event wire.JobEvent) bool {
		return !aloud || slices.ContainsFunc(t.events, func(seen wire.JobEvent) bool { return seen.At.Equal(event.At) && seen.Text == event.Text })
	})
	t.status, t.events = status, append(t.events, news...)
	t.mu.Unlock()
	for _, event := range news {
		t.narrate(event.At, "master", "%s", event.Text)
	}
	if status.State.Ended() && aloud {
		t.narrate(time.Now(), "master", "the job has %s", status.State)
	}
}

// progress runs from 0 to a half with the maps, and on to 1 with the reducers.
func (t *trial) progress() float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.status.Steps) == 0 {
		return -1
	}
	step := t.status.Steps[0]
	if step.Reduces.Done == 0 {
		return step.Maps.Fraction / 2
	}
	return (1 + step.Reduces.Fraction) / 2
}

// saw reports whether the master has since noted one of these kinds of event, mentioning the text.
func (t *trial) saw(since time.Time, text string, kinds ...wire.EventKind) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.events, func(event wire.JobEvent) bool {
		return !event.At.Before(since) && slices.Contains(kinds, event.Kind) && strings.Contains(event.Text, text)
	})
}

// until polls while the job runs, and returns whether the condition has come to hold.
func until(running context.Context, holds func() bool) bool {
	for !holds() {
		if wire.Sleep(running, 20*time.Millisecond) != nil {
			return holds()
		}
	}
	return true
}

// inflict causes the faults in turn, each once the one before has hit. The first
// must come. A later one is left out if the job has passed its time.
func (t *trial) inflict(running context.Context, faults []fault) (err error) {
	for i, f := range faults {
		at := f.from + t.random.Float64()*(f.to-f.from)/float64(len(faults))
		if t.At != nil && i == 0 {
			at = *t.At
		}
		due := until(running, func() bool { return t.progress() >= at }) && running.Err() == nil
		if i > 0 && (!due || t.progress() > f.to) {
			continue
		} else if !due {
			return fmt.Errorf("%w: the job ended first; try a longer --duration", ErrNeverHit)
		}
		if err := t.awaitEnter(running, f); err != nil {
			return err
		}
		h, injectErr := f.inject(t, running)
		if injectErr != nil {
			return injectErr
		}
		hit := until(running, h.hit)
		if !t.revive {
			<-running.Done()
		}
		if err := h.heal(); err != nil || !hit {
			return errors.Join(err, fmt.Errorf("%w: %s", ErrNeverHit, f.name))
		}
	}
	return nil
}

// awaitEnter stops every task meanwhile, so that the job is still there afterwards.
func (t *trial) awaitEnter(running context.Context, f fault) error {
	if t.Step == nil {
		return nil
	}
	start := time.Now()
	release := throttle(0, time.Second, t.cluster.Workers...)
	defer release()
	t.printf("          The job is held at %.0f%%. Press Enter for %s. ", 100*t.progress(), f.name)
	pressed := make(chan error, 1)
	go func() {
		_, err := t.Step.ReadString('\n')
		pressed <- err
	}()
	select {
	case err := <-pressed:
		if t.held += time.Since(start); err != nil {
			return fmt.Errorf("--step needs a line for each fault: %w", err)
		}
		return nil
	case <-running.Done():
		return context.Cause(running)
	}
}

func (t *trial) hashOutput() (string, error) {
	s, hash := store.NewCluster(t.cluster.Client, t.cluster.Client.Peers), sha256.New()
	parts, err := store.InputFiles(t.ctx, s, []wire.Path{output})
	for i := 0; i < len(parts) && err == nil; i++ {
		fmt.Fprintln(hash, parts[i].Path, parts[i].Size)
		err = store.Stream(t.ctx, s, parts[i].Path, hash, new(atomic.Int64))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

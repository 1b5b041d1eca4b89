package worker

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"mrw/internal/wait"
	"mrw/wire"
	"mrw/worker/task"
)

// These tests run in a bubble of package synctest, so their hours take no time.

// script is what an attempt does in a fake process.
type script func(ctx context.Context, log io.Writer, reported func(wire.Report)) (wire.Outcome, error)

func succeed(context.Context, io.Writer, func(wire.Report)) (wire.Outcome, error) {
	return wire.Outcome{}, nil
}

func blame(who wire.Blame) script {
	return func(context.Context, io.Writer, func(wire.Report)) (wire.Outcome, error) {
		return wire.Outcome{Failure: &wire.Failure{Blame: who}}, nil
	}
}

func hang(ctx context.Context, _ io.Writer, _ func(wire.Report)) (wire.Outcome, error) {
	<-ctx.Done()
	return wire.Outcome{}, context.Cause(ctx)
}

type fakeProcess struct {
	host    *fakeHost
	stopped bool
}

func (p *fakeProcess) run(ctx context.Context, launch task.Order, _ <-chan wire.DivideOrder, log io.Writer, reported func(wire.Report)) (wire.Outcome, error) {
	p.host.launched = launch
	next := p.host.scripts[0]
	p.host.scripts = p.host.scripts[1:]
	return next(ctx, log, reported)
}

func (p *fakeProcess) alive() bool { return !p.stopped }

func (p *fakeProcess) stop() { p.stopped = true }

// fakeHost is a runner with a real folder, and with no processes or network.
type fakeHost struct {
	*runner
	scripts  []script
	started  []*fakeProcess
	launched task.Order // last

	mu     sync.Mutex
	posted []wire.Report
}

func newFakeHost(t *testing.T) *fakeHost {
	t.Helper()
	folders := mustOpen(t, t.TempDir())
	h := new(fakeHost)
	h.runner = &runner{
		pool: &warmPool{memory: 400}, folders: folders,
		post: func(report wire.Report) {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.posted = append(h.posted, report)
		},
		findProgram: func(wire.Assignment, *folder) (string, func(context.Context) error) { return "program", nil },
		startProcess: func(wire.Assignment, string, io.Writer) (process, error) {
			h.started = append(h.started, &fakeProcess{host: h})
			return h.started[len(h.started)-1], nil
		},
	}
	return h
}

// running lists the processes that have not been stopped, by the order of their starts.
func (h *fakeHost) running() (indexes []int) {
	for i, p := range h.started {
		if p.alive() {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (h *fakeHost) play(ctx context.Context, assigned wire.Assignment, scripts ...script) wire.Outcome {
	h.scripts = scripts
	return h.run(ctx, assigned, nil)
}

func assignment(job wire.JobID, kind wire.TaskKind) wire.Assignment {
	assigned := wire.Assignment{Attempt: wire.AttemptID{Job: job, Task: wire.TaskID{Kind: kind}}, WorkerSlots: 2}
	assigned.Job.Options.TaskTimeout = time.Minute
	if kind.TakesSlot() {
		assigned.Slots = 1
	}
	return assigned
}

func TestABinaryThatDoesNotFitOnTheDiskAsksForRoom(t *testing.T) {
	h := newFakeHost(t)
	for cause, want := range map[syscall.Errno]bool{syscall.ENOSPC: true, syscall.EACCES: false} {
		h.findProgram = func(wire.Assignment, *folder) (string, func(context.Context) error) {
			return "program", func(context.Context) error { return fmt.Errorf("%w: %w", errCannotStart, cause) }
		}
		if failure := h.play(t.Context(), assignment("j", wire.Map)).Failure; failure.Blame != wire.BlameWorker || failure.NoRoom != want {
			t.Errorf("%v: got %+v", cause, failure)
		}
	}
}

func TestOnlyAnAttemptWithNoProgressTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, start := newFakeHost(t), time.Now()
		outcome := h.play(t.Context(), assignment("j", wire.Map), func(ctx context.Context, log io.Writer, reported func(wire.Report)) (wire.Outcome, error) {
			for range 60 {
				time.Sleep(59 * time.Second)
				reported(wire.Report{Progress: &wire.Progress{Fraction: 0.5}})
			}
			return hang(ctx, log, reported)
		})
		if took := time.Since(start); took != time.Hour || outcome.Failure.Blame != wire.BlameJob || !strings.Contains(outcome.Failure.Message, "--task-timeout of 1m0s") {
			t.Errorf("after %v: %+v", took, outcome.Failure)
		}
		if len(h.posted) != 1 {
			t.Errorf("the master heard the same progress %d times", len(h.posted))
		}

		start = time.Now()
		h.cleanUp = func(context.Context, wire.Assignment) error { <-t.Context().Done(); return nil } // as on a hung mount
		if outcome := h.run(t.Context(), assignment("j", wire.Cleanup), nil); outcome.Failure == nil || time.Since(start) != minCleanupTimeout {
			t.Errorf("a cleanup ended after %v with %+v", time.Since(start), outcome.Failure)
		}
	})
}

func TestEachFailureIsBlamedOnWhoeverCanMendIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crash := func(_ context.Context, log io.Writer, _ func(wire.Report)) (wire.Outcome, error) {
			fmt.Fprint(log, "working\npanic: out of range\ngoroutine 1\n")
			return wire.Outcome{}, new(exitError)
		}
		if got := newFakeHost(t).play(t.Context(), assignment("j", wire.Map), crash); got.Failure.Blame != wire.BlameJob || got.Failure.Message != "panic: out of range" || !got.HasLog {
			t.Errorf("a crash: %+v", got.Failure)
		}

		killed, kill := context.WithCancelCause(t.Context())
		time.AfterFunc(time.Second, func() { kill(errKilled) })
		if got := newFakeHost(t).play(killed, assignment("j", wire.Map), hang); got.Failure.Blame != wire.BlameNobody {
			t.Errorf("a killed attempt: %+v", got.Failure)
		}

		h := newFakeHost(t)
		h.findProgram = func(wire.Assignment, *folder) (string, func(context.Context) error) {
			return "", func(ctx context.Context) error {
				for range 10 { // which is longer than the timeout
					time.Sleep(30 * time.Second)
					wait.Advance(ctx)
				}
				return wire.ErrUnavailable
			}
		}
		if got := h.run(t.Context(), assignment("j", wire.Map), nil); got.Failure.Blame != wire.BlameNobody {
			t.Errorf("a binary that is out of reach: %+v", got.Failure)
		}

		for errno, want := range map[syscall.Errno]wire.Blame{syscall.ENOMEM: wire.BlameWorker, syscall.ENOEXEC: wire.BlameJob} {
			h := newFakeHost(t)
			h.startProcess = func(wire.Assignment, string, io.Writer) (process, error) {
				return nil, startError(&os.PathError{Op: "fork/exec", Path: os.Args[0], Err: errno}, os.Args[0], true)
			}
			if got := h.run(t.Context(), assignment("j", wire.Map), nil); got.Failure.Blame != want || !h.pool.isEmpty() {
				t.Errorf("%v on starting a job's binary: %+v", errno, got.Failure)
			}
		}
	})
}

func TestProcessesStayWarmWithinTheMemory(t *testing.T) {
	h := newFakeHost(t)
	resized := assignment("c", wire.Map)
	resized.WorkerSlots = 1
	for i, step := range []struct {
		assigned wire.Assignment
		scripts  []script
		running  []int
	}{
		{assignment("a", wire.Map), []script{succeed}, []int{0}},
		{assignment("a", wire.Reduce), []script{succeed}, []int{0}},
		{assignment("a", wire.Driver), []script{succeed}, []int{0}},
		{assignment("b", wire.Map), []script{succeed}, []int{0, 2}},
		{assignment("c", wire.Map), []script{succeed}, []int{2, 3}},
		{assignment("b", wire.Map), []script{blame(wire.BlameJob)}, []int{3}},
		{assignment("c", wire.Map), []script{blame(wire.BlameProcess), succeed}, []int{4}},
		{resized, []script{succeed}, []int{5}},
	} {
		outcome := h.play(t.Context(), step.assigned, step.scripts...)
		if !slices.Equal(h.running(), step.running) || len(h.scripts) > 0 || (outcome.Failure != nil) != (i == 5) {
			t.Fatalf("step %d: processes %v run, and the failure is %+v", i, h.running(), outcome.Failure)
		}
	}
	h.started[5].stop() // as the kernel may, while it is idle
	if h.play(t.Context(), resized, succeed); !slices.Equal(h.running(), []int{6}) || h.pool.taken != h.pool.memory {
		t.Errorf("processes %v run, with %d bytes", h.running(), h.pool.taken)
	}
}

func TestOnlyAMapThatSucceedsKeepsItsOutput(t *testing.T) {
	h := newFakeHost(t)
	outputs, on := h.folders.outputs, scratch{folder: h.folders.all[0]}
	for try, then := range []script{blame(wire.BlameJob), succeed} {
		assigned := assignment("j", wire.Map)
		assigned.Attempt.Try = try
		if err := os.WriteFile(on.outputPath(assigned.Attempt), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		h.play(t.Context(), assigned, then)
	}
	files, _ := os.ReadDir(on.Join(scratchDir))
	if held := outputs.subscribe(nil); len(files) != 1 || len(held) != 1 || held[0].Attempt.Try != 1 {
		t.Errorf("files %v, held %+v", files, held)
	}
	if freed := outputs.release(wire.Release{Job: "j", Step: 1}); freed != nil {
		t.Errorf("another step freed %v", freed)
	}
}

func TestALogIsBoundedAndItsEndReachesTheMasterOnceASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, assigned := newFakeHost(t), assignment("j", wire.Map)
		h.play(t.Context(), assigned, func(ctx context.Context, log io.Writer, reported func(wire.Report)) (wire.Outcome, error) {
			for line := range 1000 {
				fmt.Fprintf(log, "%-2000d\n", line)
				time.Sleep(10 * time.Millisecond)
			}
			return blame(wire.BlameJob)(ctx, log, reported)
		})
		if count := len(h.posted); count < 10 || count > 12 || !strings.HasSuffix(h.posted[count-1].LogTail.Text, "\n999") {
			t.Errorf("the master heard %d times in ten seconds", count)
		}
		kept, err := h.folders.readAttemptFile(t.Context(), wire.AttemptFileQuery{Attempt: assigned.Attempt, File: wire.Log})
		if text := string(kept); err != nil || len(text) > maxLogBytes+2*tailSize || text[0] != '0' || !strings.Contains(text, "bytes are left out") || !strings.Contains(text, "\n999 ") {
			t.Errorf("the log has %d bytes, %v", len(kept), err)
		}
	})
}

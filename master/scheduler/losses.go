package scheduler

import (
	"cmp"
	"fmt"
	"time"

	"mrw/wire"
)

const (
	// Losses are not the task's fault, and count only while its job gets no further. The cap
	// is for a task whose output fits on no disk, or a cluster on which nothing lasts.
	maxLosses = 10
	// maxCrashes stops a task that takes its workers down, however well the rest of its job goes.
	maxCrashes = 20
	// The first retry is at once. The rest are spread over two minutes, which outlasts a reboot.
	firstBackoff = 500 * time.Millisecond
	maxBackoff   = time.Minute
)

// losses counts a task's attempts and outputs that were lost through no fault of its own.
type losses struct {
	count   int
	since   jobProgress // the job's maxProgress when they were counted
	crashes int         // of workers while it was working there, since it last succeeded

	// A retry waits until notBefore, or until another worker has joined.
	notBefore time.Time
	joins     int
	reason    string
}

// jobProgress is how far a job is. Each field counts for more than all those after it.
type jobProgress struct {
	steps, parts, maps int
	running            int // the fractions of running attempts, in hundredths
}

func (p jobProgress) compare(other jobProgress) int {
	return cmp.Or(cmp.Compare(p.steps, other.steps), cmp.Compare(p.parts, other.parts), cmp.Compare(p.maps, other.maps), cmp.Compare(p.running, other.running))
}

// updateMaxProgress must be called before a loss takes any of the job's work away.
func (j *job) updateMaxProgress() {
	now := jobProgress{steps: len(j.steps)}
	if len(j.steps) > 0 {
		st := j.steps[len(j.steps)-1]
		now.parts, now.maps = st.writers().count[done], st.maps.finished()
		now.running = int(100 * (st.runningWork(wire.Map) + st.runningWork(wire.Reduce)))
	}
	if now.compare(j.maxProgress) > 0 {
		j.maxProgress = now
	}
}

// isWorking reports whether the attempt could have been what brought its worker down. One that
// only waits for other tasks could not.
func (a *attempt) isWorking() bool {
	if a.id.Task.Kind == wire.Driver {
		return a.task.job.open == nil
	}
	return !a.fetching || a.task.step.maps.complete()
}

// interrupt handles a task whose attempt has been lost with its worker.
func (s *Scheduler) interrupt(t *task, wasWorking bool, reason string) {
	if !wasWorking {
		t.job.faultCounters[wire.LostAttempts]++
		return
	}
	t.resetLossesAfterProgress()
	s.loseAttempt(t, reason)
	if t.step == nil {
		return
	}
	if t.losses.crashes++; t.losses.crashes >= maxCrashes {
		message := fmt.Sprintf("%s lost its worker %d times in a row; the last time, %s", t.id, maxCrashes, reason)
		s.giveUp(t, wire.Failure{Blame: wire.BlameNobody, Exhausted: wire.CrashLimit, Message: message})
	}
}

func (s *Scheduler) loseAttempt(t *task, reason string) {
	t.job.faultCounters[wire.LostAttempts]++
	s.countLoss(t, reason)
	if l := t.losses; l.count > 1 {
		l.notBefore, l.joins, l.reason = s.now.Add(min(firstBackoff<<min(l.count-2, maxLosses), maxBackoff)), s.joins, reason
		if most := t.job.mostLost; most == nil || most.state == done || most.losses.count < l.count {
			t.job.mostLost = t
		}
	}
}

// resetLossesAfterProgress is called when a worker is lost. Any progress of the job since the last loss resets the
// count.
func (t *task) resetLossesAfterProgress() {
	if t.losses != nil && t.losses.since != t.job.maxProgress {
		t.losses.count = 0
	}
}

// countLoss resets the count only if some task has finished since the last loss. The progress of running attempts
// is not enough, because on full disks they run nearly to their end again and again.
func (s *Scheduler) countLoss(t *task, reason string) {
	l := cmp.Or(t.losses, new(losses))
	if l.since.running = t.job.maxProgress.running; l.since != t.job.maxProgress {
		l.count = 0
	}
	t.losses, l.since = l, t.job.maxProgress
	l.count++
	if l.count >= maxLosses {
		message := fmt.Sprintf("%s was lost %d times while the job made no progress; the last time, %s", t.id, l.count, reason)
		s.giveUp(t, wire.Failure{Blame: wire.BlameNobody, Exhausted: wire.LossLimit, Message: message})
	}
}

// backsOff reports whether the task must wait before its next attempt.
func (s *Scheduler) backsOff(t *task) bool {
	return t.losses != nil && t.state == pending && t.losses.joins == s.joins && !s.due(t.losses.notBefore)
}

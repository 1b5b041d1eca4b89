package scheduler

import (
	"cmp"
	"slices"
	"time"

	"mrw/wire"
)

// attempt holds its slot from its launch until its worker reports its end, or is lost.
type attempt struct {
	id       wire.AttemptID
	task     *task
	worker   *worker
	backup   bool
	fetching bool // a reducer that lacks some input
	dying    bool // told to stop; whatever it reports is ignored
	place    int  // in its job's live

	// For estimating when it will end.
	started, advanced time.Time
	fraction          float64
	size              int64         // of its input; a reducer's is its own estimate
	waited            bool          // a reducer that has had to wait for maps
	headStart         float64       // its fraction when that wait ended
	left              time.Duration // at the last scan
}

func (s *Scheduler) launch(t *task, w *worker) {
	j := t.job
	t.tries++
	a := &attempt{id: wire.AttemptID{Job: j.ID, Task: t.id, Term: s.term, Try: t.tries}, task: t, worker: w, place: len(j.live)}
	a.started, a.advanced = s.now, s.now
	if a.backup = len(t.attempts) > 0; a.backup {
		t.backups++
		j.mishaps[wire.BackupAttempts]++
		straggler := t.attempts[0]
		s.note(j, wire.BackupStarted, "%s would take another %v on worker %s, so a backup starts on worker %s",
			t.id, straggler.left.Round(100*time.Millisecond), straggler.worker.Name, w.Name)
	}
	s.attempts[a.id], j.live, j.used[w] = a, append(j.live, a), true
	t.attempts, w.attempts = append(t.attempts, a), append(w.attempts, a)
	t.setState(running)
	w.charge(t.id.Kind, +1)

	assignment := &wire.Assignment{Attempt: a.id, Job: j.Job}
	switch t.id.Kind {
	case wire.Map:
		assignment.Split = t.step.splits[t.id.Index]
		a.size = assignment.Split.Length()
	case wire.Reduce:
		a.fetching, a.waited = true, !t.step.maps.complete()
		t.step.fetching++
	case wire.Cleanup:
		assignment.Remove = j.litter()
	case wire.Driver:
	}
	s.send(w, wire.Command{Launch: assignment})
}

func (a *attempt) stopFetching() {
	if a.fetching {
		a.fetching = false
		a.task.step.fetching--
	}
}

// disown takes an attempt from its task, which is pending again if it has no other.
func (s *Scheduler) disown(a *attempt) {
	t := a.task
	a.dying, t.attempts = true, without(t.attempts, a)
	a.stopFetching()
	t.job.dying++
	if t.state == running && len(t.attempts) == 0 {
		s.requeue(t)
	}
}

func (s *Scheduler) requeue(t *task) {
	t.setState(pending)
	s.stirred = true
}

func (s *Scheduler) kill(a *attempt) {
	if !a.dying {
		s.disown(a)
		s.send(a.worker, wire.Command{Kill: &a.id})
	}
}

// retire forgets an attempt that no longer runs.
func (s *Scheduler) retire(a *attempt) {
	if !a.dying {
		s.disown(a)
	}
	j, w := a.task.job, a.worker
	last := j.live[len(j.live)-1]
	j.live[a.place], last.place = last, a.place
	j.live, j.dying = j.live[:len(j.live)-1], j.dying-1
	w.attempts = without(w.attempts, a)
	w.charge(a.id.Task.Kind, -1)
	delete(s.attempts, a.id)
	s.freed = append(s.freed, w)
}

func without[T comparable](list []T, unwanted T) []T {
	return slices.DeleteFunc(list, func(each T) bool { return each == unwanted })
}

func (e Progressed) apply(s *Scheduler) error {
	a := s.attempts[e.Attempt]
	if a == nil {
		return nil
	}
	if e.Fraction > a.fraction {
		a.fraction, a.advanced = e.Fraction, s.now
	}
	if a.size = cmp.Or(e.Bytes, a.size); e.Fetched {
		a.stopFetching()
	}
	return nil
}

func (e Finished) apply(s *Scheduler) error {
	a := s.attempts[e.Attempt]
	if a == nil {
		return nil
	}
	switch {
	case a.dying:
	case e.Failure != nil:
		s.disown(a)
		s.recover(a, *e.Failure)
	default:
		s.succeed(a, wire.Outcome(e))
	}
	s.retire(a)
	return nil
}

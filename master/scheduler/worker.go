package scheduler

import (
	"fmt"
	"slices"

	"mrw/wire"
)

type worker struct {
	wire.Node
	alive    bool
	attempts []*attempt
	busy     int // slots
	drivers  int
}

func (w *worker) usable() bool { return w.alive }

func (w *worker) hasFreeSlot() bool { return w.usable() && w.busy < w.Slots }

func (w *worker) charge(kind wire.TaskKind, change int) {
	if kind.TakesSlot() {
		w.busy += change
	} else if kind == wire.Driver {
		w.drivers += change
	}
}

// suits keeps a task away from where it has failed, as long as there is anywhere else.
func (s *Scheduler) suits(t *task, w *worker) bool {
	return !slices.Contains(t.avoid, w) ||
		!slices.ContainsFunc(s.roster, func(other *worker) bool { return other.usable() && !slices.Contains(t.avoid, other) })
}

func (e WorkerJoined) apply(s *Scheduler) error {
	w := s.workers[e.Node.Worker]
	if w == nil {
		w = new(worker)
		s.workers[e.Node.Worker], s.roster = w, append(s.roster, w)
	}
	s.lose(w)
	w.Node, w.alive = e.Node, true
	s.freed = append(s.freed, w)

	released := map[wire.Release]bool{}
	for _, outcome := range e.Outputs {
		if release, needless := s.adopt(w, outcome); needless && !released[release] {
			released[release] = true
			s.send(w, wire.Command{Release: &release})
		}
	}
	return nil
}

// adopt puts to use a map output that a worker has kept while it was away, or
// else says how to release it.
func (s *Scheduler) adopt(w *worker, outcome wire.Outcome) (_ wire.Release, needless bool) {
	j := s.jobs[outcome.Attempt.Job]
	if j == nil || j.final != nil || j.verdict != nil {
		return wire.Release{Job: outcome.Attempt.Job, Ended: true}, true
	}
	j.used[w] = true
	t := j.task(outcome.Attempt.Task)
	if t == nil || t.step != j.currentStep() {
		return wire.Release{Job: j.ID, Steps: outcome.Attempt.Task.Step + 1}, true
	}
	upsetsReducers := t.result != nil && t.result.digest != outcome.Digest
	if t.state != done && !upsetsReducers && !slices.Contains(t.avoid, w) {
		outcome.Counters = countLocality(t, w, outcome.Counters)
		s.acceptMapOutput(t, w, outcome)
		s.killAttempts(t)
		s.stirred = true
	}
	return wire.Release{}, false
}

func (e WorkerLost) apply(s *Scheduler) error {
	if w := s.workers[wire.WorkerID(e)]; w != nil {
		s.lose(w)
	}
	return nil
}

func (s *Scheduler) lose(w *worker) {
	if !w.alive {
		return
	}
	w.alive, s.stirred = false, true
	reason := fmt.Sprintf("worker %s went away", w.Name)
	var interrupted []*task
	for len(w.attempts) > 0 {
		a := w.attempts[0]
		if !a.dying {
			interrupted = append(interrupted, a.task)
		}
		s.retire(a)
	}
	for _, t := range interrupted {
		s.chargeLoss(t, reason)
	}
	for _, j := range s.active {
		if st := j.currentStep(); st != nil {
			for _, t := range st.held[w] {
				if t.result.holder == w {
					s.loseMapOutput(t, reason)
				}
			}
			delete(st.held, w)
		}
	}
}

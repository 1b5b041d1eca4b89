package scheduler

import (
	"fmt"
	"slices"
	"time"

	"mrw/wire"
)

type worker struct {
	wire.Node
	alive                    bool
	joinedAt                 time.Time
	attempts                 []*attempt
	busy                     int    // slots that its attempts take
	taken                    []bool // by the number of the slot
	drivers                  int
	draining, decommissioned bool
	shipping                 bool // it is storing its binary

	blacklistedUntil time.Time // zero unless it is blacklisted
	blacklistPeriod  time.Duration
	blacklistReason  string
	endedAttempts    map[wire.AttemptState]int
}

func (w *worker) usable() bool { return w.state() == wire.Alive }

func (w *worker) hasFreeSlot() bool { return w.usable() && w.busy < w.Slots }

func (w *worker) fits(j *job) bool { return w.usable() && w.busy+j.slotsPerTask(w) <= w.Slots }

func (w *worker) addAttempt(a *attempt) {
	if a.slotCount > 0 {
		if a.slot = slices.Index(w.taken, false); a.slot < 0 {
			a.slot, w.taken = len(w.taken), append(w.taken, false)
		}
		w.taken[a.slot] = true
	}
	w.attempts = append(w.attempts, a)
	w.busy += a.slotCount
	w.drivers += a.usageChange(+1).drivers
}

func (w *worker) removeAttempt(a *attempt) {
	w.endedAttempts[a.state]++
	if a.slotCount > 0 {
		w.taken[a.slot] = false
	}
	w.attempts = without(w.attempts, a)
	w.busy -= a.slotCount
	w.drivers += a.usageChange(-1).drivers
}

func (w *worker) state() wire.WorkerState {
	switch {
	case !w.alive && w.decommissioned:
		return wire.Drained
	case !w.alive:
		return wire.Lost
	case w.draining:
		return wire.Draining
	case !w.blacklistedUntil.IsZero():
		return wire.Benched
	}
	return wire.Alive
}

// byPreference lists the workers in the order that breaks ties between them. The order reverses whenever a worker
// is lost. So if machines are being replaced from the oldest, or from the newest, a task does not keep landing on
// the next one to go.
func (s *Scheduler) byPreference() []*worker {
	workers := slices.Clone(s.workerList)
	if s.departures%2 == 1 {
		slices.Reverse(workers)
	}
	return workers
}

func (e WorkerJoined) apply(s *Scheduler) error {
	w := s.workers[e.Node.Worker]
	if w == nil {
		w = &worker{endedAttempts: map[wire.AttemptState]int{}}
		s.workers[e.Node.Worker] = w
		s.workerList = append(s.workerList, w)
	}
	s.lose(w)
	w.Node, w.alive, w.draining, w.decommissioned = e.Node, true, e.InMaintenance, false
	w.joinedAt, w.blacklistedUntil = s.now, time.Time{}
	s.blacklisted = without(s.blacklisted, w)
	s.freed = append(s.freed, w)
	s.joins++
	s.versions[w.Build.Version]++
	s.needsScheduling = s.needsScheduling || slices.ContainsFunc(s.active, func(j *job) bool { return j.mostLost != nil })

	for _, interrupted := range e.Interrupted {
		s.recordInterruption(w, interrupted)
	}
	released, reused := map[wire.Release]bool{}, map[*job]int{}
	for _, outcome := range e.Outputs {
		if release, unneeded := s.reuseMapOutput(w, outcome, reused); unneeded && !released[release] {
			released[release] = true
			s.send(w, wire.Command{Release: &release})
		}
	}
	for _, j := range s.active {
		if reused[j] > 0 {
			s.note(j, wire.EventWorkerBack, "worker %s is back (map outputs that are reused: %d)", w.Name, reused[j])
		}
	}
	return nil
}

// reuseMapOutput accepts a map output that a worker kept while it was away. If the output is no longer needed, it
// returns the command that releases it.
func (s *Scheduler) reuseMapOutput(w *worker, outcome wire.Outcome, reused map[*job]int) (_ wire.Release, unneeded bool) {
	j := s.jobs[outcome.Attempt.Job]
	if j == nil || j.finalStatus != nil || j.decision != nil {
		return wire.Release{Job: outcome.Attempt.Job, Ended: true}, true
	}
	j.used[w] = true
	t := j.task(outcome.Attempt.Task)
	if t == nil || t.step != j.currentStep() {
		return wire.Release{Job: j.ID, Step: outcome.Attempt.Task.Step}, true
	}
	wouldRollBack := t.result != nil && t.result.digest != outcome.Digest
	if t.state != done && t.state != unused && t.span == outcome.Range && !wouldRollBack && t.placementPenalty(w) == 0 && !j.restart.invalidates(outcome.Attempt) {
		outcome.Counters = countLocality(t, w, outcome.Counters)
		s.acceptMapOutput(t, w, outcome)
		if t.losses != nil {
			t.losses.count = max(t.losses.count-1, 0) // it was not lost after all
		}
		s.killAttempts(t, "worker "+w.Name+" came back with its output")
		s.needsScheduling, reused[j] = true, reused[j]+1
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
	w.alive, w.shipping, s.needsScheduling = false, false, true
	s.departures++
	if s.versions[w.Build.Version]--; s.versions[w.Build.Version] == 0 {
		delete(s.versions, w.Build.Version)
	}
	for _, j := range s.active {
		j.updateMaxProgress()
	}
	reason := fmt.Sprintf("worker %s went away", w.Name)
	interrupted, wasWorking := map[*job][]*task{}, map[*task]bool{}
	for len(w.attempts) > 0 {
		a := w.attempts[0]
		if !a.stopping {
			a.state = wire.AttemptLost
			a.reason = reason
			interrupted[a.task.job] = append(interrupted[a.task.job], a.task)
			wasWorking[a.task] = a.isWorking()
		}
		s.removeAttempt(a, nil)
	}
	for _, j := range s.active {
		var outputs []*task
		if st := j.currentStep(); st != nil {
			outputs = st.takeOutputs(w)
		}
		if len(interrupted[j])+len(outputs) > 0 {
			s.note(j, wire.EventWorkerLost, "worker %s is lost (running attempts: %d, map outputs: %d)", w.Name, len(interrupted[j]), len(outputs))
			j.events[len(j.events)-1].Worker = w.Worker
		}
		for _, t := range interrupted[j] {
			s.interrupt(t, wasWorking[t], reason)
		}
		for _, t := range outputs {
			t.dropOutput()
			t.resetLossesAfterProgress()
			s.countLoss(t, reason)
		}
		if len(j.unreachablePairs) > 0 {
			s.excludeUnreachable(j)
		}
	}
}

func (e Decommission) apply(s *Scheduler) error {
	if w := s.workers[wire.WorkerID(e)]; w != nil && w.alive && w.draining && len(w.attempts) == 0 {
		w.decommissioned = true
		s.send(w, wire.Command{Leave: true})
	}
	return nil
}

// A draining worker finishes only the tasks whose output does not stay on it.
func (e Drain) apply(s *Scheduler) error {
	w := s.workers[e.Worker]
	if w == nil || !w.alive || w.draining != e.Cancel {
		return nil
	}
	w.draining, s.needsScheduling = !e.Cancel, true
	if e.Cancel {
		return nil
	}
	for _, a := range w.attempts {
		if a.id.Task.Kind == wire.Driver {
			s.kill(a, "its worker is being drained")
		}
	}
	for _, j := range s.active {
		s.moveShuffleOff(j, w)
	}
	return nil
}

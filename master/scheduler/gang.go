package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"mrw/wire"
)

// A gang is the maps of a job that runs them together. They are launched in one step of the scheduler or not at all, so
// a gang that waits has no slot that another could need. If one of them ends without success, all of them run again.
//
// Free slots are held for one waiting gang at a time, and only if it would fit once the tasks that can end have ended.

func (st *step) isGang() bool { return st.job.Options.Together > 0 }

// restartGang is called once any of a gang's tasks is pending.
func (s *Scheduler) restartGang(st *step) {
	if st.maps.count[running]+st.maps.count[done] == 0 {
		return
	}
	s.note(st.job, wire.EventRestartedTogether, "a task has to run again, so all %d start over together", len(st.maps.tasks))
	for t := range st.maps.all() {
		if s.killAttempts(t, "another of the tasks that run together has to run again"); t.state == done {
			s.record(Fact{Job: st.job.ID, Revoked: &t.id})
		}
	}
	s.needsScheduling = true
}

// waitsAsGang reports whether the job's gang could start if it had the slots. Its last run must have ended, for that
// may still have ports or files open.
func (s *Scheduler) waitsAsGang(j *job) bool {
	st := j.currentStep()
	if st == nil || !st.isGang() || st.maps.count[pending] < len(st.maps.tasks) || !s.due(st.notBefore) {
		return false
	}
	return !slices.ContainsFunc(j.live, func(a *attempt) bool { return a.task.step == st }) && (j.mostLost == nil || !s.backsOff(j.mostLost))
}

// gangRoom is how many of the job's tasks the cluster has room for, if the attempts that stay keep their slots.
func (s *Scheduler) gangRoom(j *job, stays func(*attempt) bool) (tasks int) {
	for _, w := range s.workerList {
		tasks += w.gangRoom(j, stays)
	}
	return tasks
}

func (w *worker) gangRoom(j *job, stays func(*attempt) bool) int {
	if !w.usable() || !j.runsOn(w) {
		return 0
	}
	free := w.Slots
	for _, a := range w.attempts {
		if stays(a) {
			free -= a.slotCount
		}
	}
	return max(free, 0) / j.slotsPerTask(w)
}

func always(*attempt) bool { return true }

func never(*attempt) bool { return false }

// outlastsHolding reports whether an attempt may keep its slots however long a gang waits. That is true of another
// gang's attempts, which may serve for days, and of a reducer that would wait for ever if its maps got no slot.
func outlastsHolding(a *attempt) bool {
	st := a.task.step
	return !a.stopping && st != nil && (st.isGang() || a.fetching && st.maps.count[pending] > 0)
}

// dispatchGangs starts the gangs that fit, in their order, and chooses the one to hold slots for.
func (s *Scheduler) dispatchGangs() {
	var waiting []*job
	for _, j := range s.active {
		if s.waitsAsGang(j) {
			waiting = append(waiting, j)
		}
	}
	slices.SortStableFunc(waiting, byGangOrder)
	held := s.heldFor
	s.heldFor = nil
	for _, j := range waiting {
		size := j.Options.Together
		if s.gangRoom(j, outlastsHolding) < size || slices.ContainsFunc(s.active, func(other *job) bool { return s.gangYields(j, other) }) {
			continue
		} else if s.gangRoom(j, always) < size {
			s.heldFor = j
			break
		}
		s.launchGang(j.open)
	}
	s.needsScheduling = s.needsScheduling || held != s.heldFor
}

// dispatchYieldingGangs gives those that have yielded the slots that nobody else has taken.
func (s *Scheduler) dispatchYieldingGangs() {
	for _, j := range s.active {
		if s.heldFor == nil && s.waitsAsGang(j) && s.gangRoom(j, always) >= j.Options.Together {
			s.launchGang(j.open)
		}
	}
}

func byGangOrder(a, b *job) int {
	if a.queue != b.queue {
		return cmp.Or(cmp.Compare(a.queue.slotTime, b.queue.slotTime), cmp.Compare(a.queue.slots, b.queue.slots), cmp.Compare(a.queue.name, b.queue.name))
	}
	return cmp.Or(cmp.Compare(b.Options.Priority, a.Options.Priority), a.submitted.Compare(b.submitted))
}

// gangYields shares the cluster over time, since a gang cannot take less than it needs. Without it, one queue's gangs
// could follow each other for ever.
func (s *Scheduler) gangYields(j, other *job) bool {
	if other.demand() == 0 || s.gangRoom(other, never) == 0 {
		return false
	} else if other.queue != j.queue {
		return other.queue.slotTime < j.queue.slotTime
	}
	return other.Options.Priority > j.Options.Priority
}

// launchGang spreads the tasks over the workers, and keeps each away from where it has failed if there is room elsewhere.
func (s *Scheduler) launchGang(st *step) {
	st.arrivals, st.heldSince = nil, time.Time{}
	workers := slices.DeleteFunc(s.byPreference(), func(w *worker) bool { return !st.job.runsOn(w) })
	for t := range st.maps.all() {
		workers = slices.DeleteFunc(workers, func(w *worker) bool { return !w.fits(st.job) })
		s.launch(t, slices.MinFunc(workers, func(a, b *worker) int {
			return cmp.Or(cmp.Compare(t.placementPenalty(a), t.placementPenalty(b)), cmp.Compare(a.busy, b.busy))
		}))
	}
}

// mayUse reports whether a job's task may take a free slot of the worker. A held slot may be idle for a long time, so a
// new job may use it, and so may the job for which preemption has freed it.
func (s *Scheduler) mayUse(j *job, w *worker) bool {
	return s.heldFor == nil || !s.heldFor.runsOn(w) || j.isNew() || j.reservedSlots > 0
}

func (s *Scheduler) describeGangWait(j *job) string {
	size := j.Options.Together
	if most := s.gangRoom(j, never); most < size {
		return fmt.Sprintf("more workers: it cannot fit, because its %d tasks run together and the whole cluster has room for %d", size, most)
	}
	return fmt.Sprintf("room for %s at once; there is room for %d", english.Plural(size, "task", ""), s.gangRoom(j, always))
}

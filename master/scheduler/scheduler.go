// Package scheduler decides what runs where. It has no clock, goroutine or
// socket: [Scheduler.Step] takes the time and an event, and returns what to log
// and what to send. The same events always give the same effects.
//
// Its state grows with maps plus reducers, never with their product.
package scheduler

import (
	"time"

	"mrw/wire"
)

// Scheduler is the state of a cluster's jobs during one term.
type Scheduler struct {
	term        wire.Term
	workers     map[wire.WorkerID]*worker
	workerList  []*worker // in order of first joining; no decision may follow a map's order
	jobs        map[wire.JobID]*job
	active      []*job // in order of submission
	history     []*job // in order of ending
	attempts    map[wire.AttemptID]*attempt
	blacklisted []*worker
	queues      map[wire.Queue]*jobQueue

	joins, departures int            // of workers, so far
	versions          map[string]int // how many live workers have each version of mrw

	nextPreemption     time.Time
	holdingSlots       bool // free slots are being held for a task that needs several
	heldFor            *job // whose gang all free slots are being held for
	nextGangPreemption time.Time

	// These last for one call of Step.
	now             time.Time
	effects         Effects
	needsScheduling bool      // there may be new work for any worker
	freed           []*worker // workers on which a slot has become free
}

// Effects is the scheduler's answer to an event.
type Effects struct {
	Log     []Fact  // make these durable first
	Send    []Order // then send these
	Notes   []Note
	Refusal error     // for whoever asked for the event
	WakeAt  time.Time // if not zero, send a Tick no later than this
}

// Order is a command and the worker that it is for.
type Order struct {
	To wire.WorkerID
	wire.Command
}

// New returns a scheduler with no workers and no jobs.
func New(term wire.Term) *Scheduler {
	return &Scheduler{
		term:     term,
		workers:  map[wire.WorkerID]*worker{},
		jobs:     map[wire.JobID]*job{},
		attempts: map[wire.AttemptID]*attempt{},
		queues:   map[wire.Queue]*jobQueue{},
		versions: map[string]int{},
	}
}

// Step applies one event.
func (s *Scheduler) Step(now time.Time, event Event) Effects {
	s.now, s.effects = now, Effects{}
	s.effects.Refusal = event.apply(s)
	s.expireBlacklist()
	s.advanceJobs()
	s.placeDrivers()
	s.dispatch()
	s.preempt()
	s.preemptForGang()
	for _, j := range s.active {
		if st := j.currentStep(); st != nil {
			s.divideTasks(st)
		}
	}
	s.flushRecords()
	return s.effects
}

func (s *Scheduler) send(to *worker, command wire.Command) {
	s.effects.Send = append(s.effects.Send, Order{to.Worker, command})
}

// due reports whether the deadline has come, and if not asks to be woken for it.
func (s *Scheduler) due(deadline time.Time) bool {
	if !s.now.Before(deadline) {
		return true
	}
	if wake := &s.effects.WakeAt; wake.IsZero() || deadline.Before(*wake) {
		*wake = deadline
	}
	return false
}

// RejoinGrace holds back the tasks of a restored job, so that workers can first
// bring back the map outputs that they hold. They try again twice a second.
const RejoinGrace = 1500 * time.Millisecond

// Restore returns a scheduler that goes on from the facts of earlier terms.
func Restore(term wire.Term, now time.Time, facts []Fact) *Scheduler {
	s := New(term)
	for _, fact := range facts {
		s.applyFact(fact)
	}
	s.now = now
	for _, j := range s.active {
		var committed int
		if st := j.currentStep(); st != nil {
			st.notBefore = now.Add(RejoinGrace)
			committed = st.writers().count[done]
		}
		s.note(j, wire.EventResumed, "a new leader resumes the job (parts already committed: %d)", committed)
	}
	return s
}

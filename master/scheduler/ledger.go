package scheduler

import (
	"slices"
	"time"

	"mrw/wire"
)

// Ledger keeps the logged facts that still matter. The zero Ledger is empty.
type Ledger struct {
	ended  []Fact
	order  []wire.JobID // of the others, by submission
	active map[wire.JobID][]Fact
}

// Add takes the next fact of the log.
func (l *Ledger) Add(fact Fact) {
	if fact.Ended != nil {
		l.ended = append(l.ended[max(len(l.ended)+1-MaxHistory, 0):], fact)
		l.order = without(l.order, fact.Job)
		delete(l.active, fact.Job)
		return
	}
	if l.active == nil {
		l.active = map[wire.JobID][]Fact{}
	}
	if fact.Submitted != nil {
		l.order = append(l.order, fact.Job)
	}
	l.active[fact.Job] = append(l.active[fact.Job], fact)
}

// Active reports whether a job has been submitted and has not ended.
func (l *Ledger) Active(job wire.JobID) bool { return l.active[job] != nil }

// Facts returns facts that have the same effect as the whole log.
func (l *Ledger) Facts() []Fact {
	facts := slices.Clone(l.ended)
	for _, job := range l.order {
		facts = append(facts, l.active[job]...)
	}
	return facts
}

// rejoinGrace holds back the tasks of a restored job, so that workers can first
// bring back the map outputs that they hold. They try again every second.
const rejoinGrace = 1500 * time.Millisecond

// Restore returns a scheduler that goes on from the facts of earlier terms.
func Restore(term wire.Term, now time.Time, facts []Fact) *Scheduler {
	s := New(term)
	for _, fact := range facts {
		s.enact(fact)
	}
	s.now = now
	for _, j := range s.active {
		var committed int
		if st := j.currentStep(); st != nil {
			st.notBefore = now.Add(rejoinGrace)
			committed = st.writers().count[done]
		}
		s.note(j, wire.Resumed, "the master has restarted and resumes the job (parts already committed: %d)", committed)
	}
	return s
}

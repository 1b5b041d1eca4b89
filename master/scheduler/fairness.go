package scheduler

import (
	"cmp"
	"math"
	"time"

	"mrw/wire"
)

// usage is what a job, or all the jobs of a queue, have of the cluster.
type usage struct {
	slots   int // held by attempts that are wanted, or owed
	drivers int
	served  time.Duration // by slots, in attempts that have ended
}

// account is the usage of a queue, for as long as it has active jobs.
type account struct {
	usage
	name wire.Queue
	jobs int
}

func (s *Scheduler) openAccount(j *job) {
	name := cmp.Or(j.Options.Queue, wire.DefaultQueue)
	if s.accounts[name] == nil {
		s.accounts[name] = &account{name: name}
	}
	j.account = s.accounts[name]
	j.account.jobs++
}

func (s *Scheduler) closeAccount(j *job) {
	j.forgive()
	j.account.jobs--
	if j.account.jobs == 0 {
		delete(s.accounts, j.account.name)
	}
}

func (j *job) use(more usage) {
	for _, u := range []*usage{&j.usage, &j.account.usage} {
		u.slots += more.slots
		u.drivers += more.drivers
		u.served += more.served
	}
}

// width is how many of a worker's slots, which share its memory evenly, one of the job's tasks takes.
func (j *job) width(w *worker) int {
	if j.Options.TaskMemory == 0 {
		return 1
	}
	share := max(w.Memory/int64(w.Slots), 1)
	return int(min((j.Options.TaskMemory+share-1)/share, int64(w.Slots)))
}

// load is what a number of slots counts for within the job's queue. Each step of priority halves it.
func (j *job) load(slots int) float64 { return math.Ldexp(float64(slots), -j.Options.Priority) }

// byNeed puts first the job that the next slot should go to: the one with the least
// load, in the queue with the fewest slots.
func byNeed(a, b *job) int {
	if a.account != b.account {
		return cmp.Or(cmp.Compare(a.account.slots, b.account.slots), cmp.Compare(a.account.served, b.account.served), cmp.Compare(a.account.name, b.account.name))
	}
	return cmp.Or(cmp.Compare(a.load(a.slots), b.load(b.slots)), cmp.Compare(b.Options.Priority, a.Options.Priority), cmp.Compare(a.served, b.served))
}

// byClaim is byNeed, except that a slot that was taken for a job goes to that job, and that
// reducers that would only wait come last.
func byClaim(a, b *job) int {
	wants := func(j *job) int { return min(j.demand()+len(j.open.stragglers), 1) }
	return cmp.Or(cmp.Compare(min(b.owed, 1), min(a.owed, 1)), cmp.Compare(wants(b), wants(a)), byNeed(a, b))
}

// byTurn puts first the job whose driver should start next.
func byTurn(a, b *job) int {
	if a.account != b.account {
		return cmp.Or(cmp.Compare(a.account.drivers, b.account.drivers), cmp.Compare(a.account.served, b.account.served), cmp.Compare(a.account.name, b.account.name))
	}
	return cmp.Or(cmp.Compare(b.Options.Priority, a.Options.Priority), a.submitted.Compare(b.submitted))
}

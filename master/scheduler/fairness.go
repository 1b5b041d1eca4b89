package scheduler

import (
	"cmp"
	"math"
	"time"

	"mrw/wire"
)

// usage is what a job, or all the jobs of a queue, have of the cluster.
type usage struct {
	slots    int // held by attempts that are wanted, or reserved by preemption
	drivers  int
	slotTime time.Duration // slots times duration, over the attempts that have ended
}

// jobQueue is the usage of a queue. It exists for as long as the queue has active jobs.
type jobQueue struct {
	usage
	name wire.Queue
	jobs int
}

func (s *Scheduler) addToQueue(j *job) {
	name := cmp.Or(j.Options.Queue, wire.DefaultQueue)
	if s.queues[name] == nil {
		s.queues[name] = &jobQueue{name: name}
	}
	j.queue = s.queues[name]
	j.queue.jobs++
}

func (s *Scheduler) removeFromQueue(j *job) {
	j.releaseReservedSlots()
	j.queue.jobs--
	if j.queue.jobs == 0 {
		delete(s.queues, j.queue.name)
	}
}

func (j *job) addUsage(more usage) {
	for _, u := range []*usage{&j.usage, &j.queue.usage} {
		u.slots += more.slots
		u.drivers += more.drivers
		u.slotTime += more.slotTime
	}
}

func (j *job) slotsPerTask(w *worker) int { return j.Options.SlotsPerTask(w.Slots, w.Memory) }

// weightedSlots is what a number of slots counts for within the job's queue. Each step of priority halves it.
func (j *job) weightedSlots(slots int) float64 {
	return math.Ldexp(float64(slots), -j.Options.Priority)
}

// byFairShare puts first the job that is furthest below its share: the one with the fewest weighted slots, in the
// queue with the fewest slots.
func byFairShare(a, b *job) int {
	if a.queue != b.queue {
		return cmp.Or(cmp.Compare(a.queue.slots, b.queue.slots), cmp.Compare(a.queue.slotTime, b.queue.slotTime), cmp.Compare(a.queue.name, b.queue.name))
	}
	return cmp.Or(cmp.Compare(a.weightedSlots(a.slots), b.weightedSlots(b.slots)), cmp.Compare(b.Options.Priority, a.Options.Priority), cmp.Compare(a.slotTime, b.slotTime))
}

// bySlotOrder puts first the job that should get a free slot. That is byFairShare, except that a job with reserved
// slots comes first, and a job whose reducers would only wait comes last.
func bySlotOrder(a, b *job) int {
	wants := func(j *job) int { return min(j.demand()+len(j.open.stragglers), 1) }
	return cmp.Or(cmp.Compare(min(b.reservedSlots, 1), min(a.reservedSlots, 1)), cmp.Compare(wants(b), wants(a)), byFairShare(a, b))
}

// byDriverOrder puts first the job whose driver should start next.
func byDriverOrder(a, b *job) int {
	if a.queue != b.queue {
		return cmp.Or(cmp.Compare(a.queue.drivers, b.queue.drivers), cmp.Compare(a.queue.slotTime, b.queue.slotTime), cmp.Compare(a.queue.name, b.queue.name))
	}
	return cmp.Or(cmp.Compare(b.Options.Priority, a.Options.Priority), a.submitted.Compare(b.submitted))
}

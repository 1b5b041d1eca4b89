package worker

import (
	"cmp"
	"runtime"

	"github.com/dustin/go-humanize"

	"mrw/shuffle"
	"mrw/wire"
	"mrw/worker/task"
)

// Budget is what a worker may use of its machine. The slots share the memory evenly.
type Budget struct {
	Slots  int
	Memory int64
}

const (
	// Below this much memory for each, fewer slots do more work.
	minDefaultShare = 64 << 20
	minShare        = 2 * shuffle.MinMemory
	// What a process takes before it does anything, mostly its code.
	processOverhead = 24 << 20
	// Go's runtime and a reducer's connections to many workers take over half of this. A lower limit would keep the collector busy.
	minHeap = 20 << 20
)

// Complete fills in what is zero, for one of several workers on this machine.
// Together they get all of its cores and half of its memory, which leaves the
// rest to the page cache that the shuffle runs through.
func (b Budget) Complete(workers int) (Budget, error) {
	b.Memory = cmp.Or(b.Memory, machineMemory()/2/int64(workers))
	cores := (runtime.GOMAXPROCS(0) + workers - 1) / workers
	b.Slots = cmp.Or(b.Slots, int(max(min(int64(cores), b.Memory/minDefaultShare), 1)))
	return b, b.checkSlots(b.Slots)
}

// checkSlots is also for another number of slots than the worker started with.
func (b Budget) checkSlots(slots int) error {
	if slots < 1 || b.share(slots) < minShare {
		return wire.Errorf(wire.ErrInvalid, "--memory %s is too little: each slot needs at least %s, and there are %d",
			humanize.IBytes(uint64(b.Memory)), humanize.IBytes(minShare), slots)
	}
	return nil
}

func (b Budget) share(slots int) int64 { return (b.Memory - b.forOutputs()) / int64(slots) }

// maxUsefulShare is as much as a task can put to use for sorting, and as much again for its heap.
const maxUsefulShare = 2 * shuffle.MaxMemory

// forOutputs is the memory in which map outputs stay: half of what the slots cannot put to use.
func (b Budget) forOutputs() int64 { return max(b.Memory-int64(b.Slots)*maxUsefulShare, 0) / 2 }

// MinTaskMemory is the least that a job may ask for.
const MinTaskMemory = minDefaultShare

// allot leaves most of a job's own --task-memory to its code, as that is what it was asked for.
func (b Budget) allot(slots int, taskMemory int64) task.Memory {
	total, sorting := b.share(slots), b.share(slots)/2
	if taskMemory > 0 {
		total, sorting = taskMemory, taskMemory/4
	}
	sorting = min(max(sorting, shuffle.MinMemory), shuffle.MaxMemory)
	return task.Memory{Shuffle: int(sorting), Heap: max(total-sorting-processOverhead, minHeap)}
}

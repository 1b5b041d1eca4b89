package worker

import (
	"cmp"
	"runtime"

	"github.com/dustin/go-humanize"

	"mrw/shuffle"
	"mrw/wire"
)

// Budget is what a worker may use of its machine. The slots share the memory evenly.
type Budget struct {
	Slots  int
	Memory int64
}

const (
	// Below this much memory for each, fewer slots do more work.
	comfortableShare = 64 << 20
	minShare         = 2 * shuffle.MinMemory
	// What a process takes before it does anything, mostly its code.
	processOverhead = 24 << 20
	// A lower limit on the heap would only keep the collector busy.
	minHeap = 12 << 20
)

// Complete fills in what is zero, for one of several workers on this machine.
// Together they get all of its cores and half of its memory, which leaves the
// rest to the page cache that the shuffle runs through.
func (b Budget) Complete(workers int) (Budget, error) {
	b.Memory = cmp.Or(b.Memory, machineMemory()/2/int64(workers))
	cores := (runtime.GOMAXPROCS(0) + workers - 1) / workers
	b.Slots = cmp.Or(b.Slots, int(max(min(int64(cores), b.Memory/comfortableShare), 1)))
	if b.share() < minShare {
		return b, wire.Errorf(wire.ErrInvalid, "--memory %s is too little: each slot needs at least %s, and there are %d",
			humanize.IBytes(uint64(b.Memory)), humanize.IBytes(minShare), b.Slots)
	}
	return b, nil
}

func (b Budget) share() int64 { return b.Memory / int64(b.Slots) }

// roomyShare is as much as a task can put to use for sorting, and as much again for its heap.
const roomyShare = 2 * shuffle.MaxMemory

// spare is what each slot gives up for map outputs to stay in memory.
func (b Budget) spare() int64 { return max(b.share()-roomyShare, 0) / 2 }

// allotment is how a task process divides its memory.
type allotment struct {
	Shuffle int   // for sorting and merging
	Heap    int64 // for job code, records in passing, and network buffers
}

// MinTaskMemory is the least that a job may ask for.
const MinTaskMemory = comfortableShare

// allot leaves most of a job's own --task-memory to its code, as that is what it was asked for.
func (b Budget) allot(taskMemory int64) allotment {
	total, sorting := b.share()-b.spare(), b.share()/2
	if taskMemory > 0 {
		total, sorting = taskMemory, taskMemory/4
	}
	sorting = min(max(sorting, shuffle.MinMemory), shuffle.MaxMemory)
	return allotment{int(sorting), max(total-sorting-processOverhead, minHeap)}
}

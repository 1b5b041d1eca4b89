package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"mrw/internal/wait"
)

// processInfo is a process and the memory that it holds.
type processInfo struct {
	pid, parent int
	bytes       int64
}

// processList is a recent list of the machine's processes, which all attempts share.
type processList struct {
	mu       sync.Mutex
	taken    time.Time
	bytes    map[int]int64
	children map[int][]int
}

const processListInterval = 100 * time.Millisecond

// memoryOf returns what a process and its descendants hold.
func (l *processList) memoryOf(pid int) (total int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.taken) > processListInterval/2 {
		l.bytes, l.children = map[int]int64{}, map[int][]int{}
		for _, process := range listProcesses() {
			l.bytes[process.pid] = process.bytes
			l.children[process.parent] = append(l.children[process.parent], process.pid)
		}
		l.taken = time.Now()
	}
	family := []int{pid}
	for i := 0; i < len(family) && i <= len(l.bytes); i++ { // IDs reused during the listing could make a cycle
		total += l.bytes[family[i]]
		family = append(family, l.children[family[i]]...)
	}
	return total
}

var errTooMuchMemory = errors.New("too much memory")

// watch ends an attempt that is over its limit in two samples in a row. A single one may be of a child
// between fork and exec, which shows its parent's memory.
func (l *processList) watch(ctx context.Context, pid int, limit int64, kill context.CancelCauseFunc) {
	for wasOver := false; wait.Sleep(ctx, processListInterval) == nil; {
		held := l.memoryOf(pid)
		if held > limit {
			held -= residentFiles(pid) // mostly code, which all tasks share and the kernel can drop
		}
		if held > limit && wasOver {
			kill(fmt.Errorf("%w: it held %s, and its --task-memory is %s", errTooMuchMemory, humanize.IBytes(uint64(held)), humanize.IBytes(uint64(limit))))
		}
		wasOver = held > limit
	}
}

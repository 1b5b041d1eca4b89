package worker

import (
	"sync"
	"time"

	"mrw/wire"
)

// interruptions is the attempts that ended with the last session, until the next has told of them.
type interruptions struct {
	mu  sync.Mutex // for add, as the rest is only for between sessions
	all []interruption
}

type interruption struct {
	wire.Interruption
	started, ended time.Time
}

func (i *interruptions) add(assigned wire.Assignment, started time.Time) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.all = append(i.all, interruption{wire.Interruption{Attempt: assigned.Attempt, Slot: assigned.Slot}, started, time.Now()})
}

func (i *interruptions) report() (report []wire.Interruption) {
	for _, each := range i.all {
		each.Started = time.Since(each.started)
		each.Ended = time.Since(each.ended)
		report = append(report, each.Interruption)
	}
	return report
}

package worker

import (
	"io"
	"sync"
	"time"
)

// prestarted is task processes that an idle worker has started ahead, as starting one
// is most of what a small job takes. They belong to no job yet.
type prestarted struct {
	executable func() string
	pool       *warmPool

	mu       sync.Mutex
	ready    []*taskProcess
	attempts int // that are running
	review   *time.Timer
	closed   bool
}

const (
	wantedPrestarted = 2 // for a driver and a task
	// They are started after this long idle, and stopped after this long busy, so
	// they take no time and no memory from a job.
	prestartDelay = 100 * time.Millisecond
)

func newPrestarted(executable func() string, pool *warmPool) *prestarted {
	p := &prestarted{executable: executable, pool: pool}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.review = time.AfterFunc(prestartDelay, p.adjust)
	return p
}

func (p *prestarted) attemptStarted() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.attempts == 0 {
		p.review.Reset(prestartDelay)
	}
	p.attempts++
}

func (p *prestarted) attemptEnded() {
	p.mu.Lock()
	p.attempts--
	p.mu.Unlock()
	p.reviewIfIdle()
}

func (p *prestarted) reviewIfIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.attempts == 0 {
		p.review.Reset(prestartDelay)
	}
}

func (p *prestarted) adjust() {
	hasRoom := p.pool.isEmpty() // warm processes have the memory until their job ends
	p.mu.Lock()
	defer p.mu.Unlock()
	for ; len(p.ready) > 0 && (p.attempts > 0 || p.closed); p.ready = p.ready[1:] {
		p.ready[0].stop()
	}
	for len(p.ready) < wantedPrestarted && hasRoom && p.attempts == 0 && !p.closed {
		c, err := startTaskProcess(p.executable(), nil, io.Discard)
		if err != nil {
			return // the next attempt meets the same error, and reports it
		}
		p.ready = append(p.ready, c)
	}
}

// take returns one that runs the executable, or nil.
func (p *prestarted) take(executable string) *taskProcess {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ready) == 0 || p.ready[0].command.Path != executable || p.ready[0].mux.IsClosed() {
		return nil
	}
	c := p.ready[0]
	p.ready = p.ready[1:]
	return c
}

func (p *prestarted) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.adjust()
}

package worker

import (
	"slices"
	"sync"

	"mrw/wire"
)

// warmPool keeps task processes for more attempts of the same job. It stops idle ones so that
// all together stay within the worker's memory. Drivers have processes of their own, which are not kept.
type warmPool struct {
	memory int64

	mu    sync.Mutex
	taken int64     // by the busy and the idle
	idle  []*pooled // the longest idle first
}

// pooled is a process and what it was started for.
type pooled struct {
	process
	job    wire.JobID
	memory int64 // that of its slots
}

// acquire returns a warm process, or else makes room for a new one and calls start.
func (p *warmPool) acquire(assigned wire.Assignment, start func() (process, error)) (_ *pooled, err error) {
	wanted := &pooled{job: assigned.Attempt.Job, memory: p.memory / int64(assigned.WorkerSlots) * int64(assigned.Slots)}
	if assigned.Slots == 0 {
		wanted.process, err = start()
		return wanted, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.discard(func(c *pooled) bool { return !c.alive() })
	if i := slices.IndexFunc(p.idle, func(c *pooled) bool { return c.job == wanted.job && c.memory == wanted.memory }); i >= 0 {
		warm := p.idle[i]
		p.idle = slices.Delete(p.idle, i, i+1)
		return warm, nil
	}
	p.discard(func(*pooled) bool { return p.taken+wanted.memory > p.memory })
	if wanted.process, err = start(); err == nil {
		p.taken += wanted.memory
	}
	return wanted, err
}

// discard stops the idle processes that are unwanted, the longest idle first.
func (p *warmPool) discard(unwanted func(*pooled) bool) {
	p.idle = slices.DeleteFunc(p.idle, func(c *pooled) bool {
		if !unwanted(c) {
			return false
		}
		c.stop()
		p.taken -= c.memory
		return true
	})
}

func (p *warmPool) release(c *pooled, reusable bool) {
	reusable = reusable && c.memory > 0 && c.alive()
	if !reusable {
		c.stop()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if reusable {
		p.idle = append(p.idle, c)
	} else {
		p.taken -= c.memory
	}
}

func (p *warmPool) isEmpty() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.taken == 0
}

// stopIdle stops the idle processes that are unwanted.
func (p *warmPool) stopIdle(unwanted func(*pooled) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.discard(unwanted)
}

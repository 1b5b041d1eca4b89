package worker

import (
	"slices"
	"sync"

	"mrw/wire"
)

// pool keeps task processes warm for more attempts of the same job. There is
// never more than one for each slot, so their memory stays within the budget.
// Drivers have processes of their own, which are not kept.
type pool struct {
	slots int
	spawn func(attempt wire.AttemptID, executable string) (*child, error)

	mu   sync.Mutex
	busy int
	idle []*child // the longest idle first
}

func (p *pool) acquire(attempt wire.AttemptID, executable string) (*child, error) {
	if !attempt.Task.Kind.TakesSlot() {
		return p.spawn(attempt, executable)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		i := slices.IndexFunc(p.idle, func(c *child) bool { return c.job == attempt.Job })
		if i < 0 && (p.busy+len(p.idle) < p.slots || len(p.idle) == 0) {
			break
		}
		c := p.idle[max(i, 0)]
		p.idle = slices.Delete(p.idle, max(i, 0), max(i, 0)+1)
		if i >= 0 && !c.mux.IsClosed() {
			p.busy++
			return c, nil
		}
		c.stop()
	}
	c, err := p.spawn(attempt, executable)
	if err == nil {
		p.busy++
	}
	return c, err
}

func (p *pool) giveBack(c *child, reusable bool) {
	if !reusable || !c.inSlot {
		c.stop()
	}
	if !c.inSlot {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.busy--; reusable {
		p.idle = append(p.idle, c)
	}
}

// retire stops the idle processes that are unwanted.
func (p *pool) retire(unwanted func(*child) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(c *child) bool {
		if unwanted(c) {
			c.stop()
		}
		return unwanted(c)
	})
}

package engine

import (
	"context"
	"math"
	"sync/atomic"

	"mrw/internal/wait"
	"mrw/wire"
)

// Progress is how a running attempt shows another goroutine that it makes progress.
type Progress struct {
	reported atomic.Bool
	waiting  atomic.Bool
	fetched  atomic.Bool
	// due has the attempt stop at its next record or key, to update fraction and to look at subtasks.
	due       atomic.Bool
	subtasks  atomic.Int64 // how many subtasks it has been asked to leave its work to
	keptWhole atomic.Pointer[wire.KeptWhole]
	// Watched is set once job code has asked for its context.
	Watched  atomic.Bool
	fraction atomic.Uint64
	bytes    atomic.Int64
	waits    wait.Tracker
	toldWait wire.Wait
	pace     paceMeter
	toldPace bool
}

// Report is cheap enough to call for every record.
func (p *Progress) Report() {
	if !p.reported.Load() {
		p.reported.Store(true)
	}
}

// Divide asks the attempt to leave what remains of its input to some subtasks.
func (p *Progress) Divide(subtasks int) {
	p.subtasks.Store(int64(subtasks))
	p.Refresh()
}

// Refresh has the attempt work out how far it is, for a later [Progress.Take].
func (p *Progress) Refresh() { p.due.Store(true) }

// IsUrgent reports whether the attempt has just learnt its pace, which idle slots may be waiting for.
func (p *Progress) IsUrgent() bool { return !p.toldPace && p.pace.latest().Left > 0 }

// Under returns a context whose waits and advances count as progress.
func (p *Progress) Under(ctx context.Context) context.Context {
	return wait.OnAdvance(p.waits.Under(ctx), p.Report)
}

func (p *Progress) advance(fraction float64) {
	p.fraction.Store(math.Float64bits(fraction))
	p.Report()
}

func (p *Progress) latest() float64 { return math.Float64frombits(p.fraction.Load()) }

// await runs a wait for other tasks. That counts as progress, because they have
// timeouts of their own.
func (p *Progress) await(wait func()) {
	p.waiting.Store(true)
	defer p.waiting.Store(false)
	wait()
}

// Take returns the attempt's progress, and whether there was any news since the last call.
// A wait is news for as long as it lasts, because each has a deadline of its own.
func (p *Progress) Take(attempt wire.AttemptID) (wire.Progress, bool) {
	progress := wire.Progress{
		Attempt: attempt, Fraction: p.latest(), Bytes: p.bytes.Load(),
		Fetched: p.fetched.Load(), Cancellable: p.Watched.Load(),
	}
	if keptWhole := p.keptWhole.Load(); keptWhole != nil {
		progress.KeptWhole = *keptWhole
	}
	progress.Pace = p.pace.latest()
	p.toldPace = progress.Pace.Left > 0
	p.Refresh()
	before := p.toldWait
	p.toldWait = p.waits.Longest()
	progress.Wait = p.toldWait
	return progress, p.reported.Swap(false) || p.waiting.Load() || progress.Wait != wire.Wait{} || before != wire.Wait{}
}

package wire

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Wait is something that holds an attempt up: a peer that does not answer, or else a thing in words.
type Wait struct {
	Peer Address `codec:",omitempty"`
	For  string  `codec:",omitempty"`
}

// Waits collects the waits under a context, from however deep in the code they come.
type Waits struct {
	mu   sync.Mutex
	open []*openWait // the oldest first
}

type openWait struct {
	Wait
	since time.Time
}

type waitsKey struct{}

// Under returns a context whose waits are collected here.
func (w *Waits) Under(ctx context.Context) context.Context {
	return context.WithValue(ctx, waitsKey{}, w)
}

// BeginWait notes a wait until end is called, if anyone collects those of ctx.
func BeginWait(ctx context.Context, wait Wait) (end func()) {
	w, _ := ctx.Value(waitsKey{}).(*Waits)
	if w == nil {
		return func() {}
	}
	begun := &openWait{wait, time.Now()}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.open = append(w.open, begun)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.open = slices.DeleteFunc(w.open, func(other *openWait) bool { return other == begun })
	}
}

// Longest returns the zero Wait unless one has lasted long enough to be worth telling.
func (w *Waits) Longest() Wait {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.open) == 0 || time.Since(w.open[0].since) < time.Second {
		return Wait{}
	}
	return w.open[0].Wait
}

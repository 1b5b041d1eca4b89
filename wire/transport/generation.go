package transport

import (
	"sync"

	"mrw/wire"
)

// GenerationTracker holds the newest generation that a node has heard of. The zero value is ready to use.
type GenerationTracker struct {
	mu     sync.Mutex
	own    wire.Generation // to which the node belongs, if it is a master
	newest wire.Generation
	onRise func(wire.Generation)
}

// NewGenerationTracker returns a tracker that calls onRise before it goes by a newer generation.
func NewGenerationTracker(known wire.Generation, onRise func(wire.Generation)) *GenerationTracker {
	return &GenerationTracker{own: known, newest: known, onRise: onRise}
}

// Newest returns the generation.
func (t *GenerationTracker) Newest() wire.Generation {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.newest
}

// Begin is for a master that starts a generation of its own while it runs.
func (t *GenerationTracker) Begin(generation wire.Generation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.own, t.newest = generation, max(t.newest, generation)
}

func (t *GenerationTracker) hear(generation wire.Generation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if generation > t.newest && t.onRise != nil {
		t.onRise(generation)
	}
	t.newest = max(t.newest, generation)
}

func (t *GenerationTracker) hasHeardOfNewer() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.newest > t.own
}

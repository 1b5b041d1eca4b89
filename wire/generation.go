package wire

import (
	"sync"
	"time"
)

// Generation orders a cluster's sets of masters. It starts at zero, and rises with each
// restore or recovery, which raft knows nothing of. Nodes tell each other the newest that
// they know in every handshake, so a master that has been replaced hears of it before a
// worker of its successor would obey it.
type Generation int64

// Next goes by the clock, because two restores of one backup know nothing of each other.
func (g Generation) Next() Generation { return max(g+1, Generation(time.Now().UnixMilli())) }

// Lineage is the newest generation that a node has heard of. The zero Lineage is ready to use.
type Lineage struct {
	mu     sync.Mutex
	newest Generation
	onRise func(Generation)
}

// NewLineage returns a lineage that calls onRise before it goes by a newer generation.
func NewLineage(known Generation, onRise func(Generation)) *Lineage {
	return &Lineage{newest: known, onRise: onRise}
}

// Newest returns the generation.
func (l *Lineage) Newest() Generation {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.newest
}

func (l *Lineage) hear(generation Generation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if generation > l.newest && l.onRise != nil {
		l.onRise(generation)
	}
	l.newest = max(l.newest, generation)
}

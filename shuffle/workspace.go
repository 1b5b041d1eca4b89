package shuffle

import (
	"cmp"
	"os"
	"sync"
)

// DefaultFanIn is how many segments are merged at once, if memory allows.
const DefaultFanIn = 2048

// Workspace is the memory and the scratch disk of one attempt.
type Workspace struct {
	Memory      Memory // what has not been taken yet
	RecordLimit int
	Alive       func() // called whenever data is written
	Spilled     int64  // pairs written to the spool

	dir   string
	fanIn int

	// The spool is one file for all that does not fit in memory. It has no name,
	// so its space comes back however the process ends.
	mu       sync.Mutex
	spool    *os.File
	spoolEnd int64
}

// NewWorkspace returns a workspace that spills into dir. A fanIn of zero is the default.
func NewWorkspace(memory Memory, dir string, fanIn int, alive func()) *Workspace {
	return &Workspace{
		Memory: memory, RecordLimit: memory.RecordLimit(), Alive: alive,
		dir: dir, fanIn: max(cmp.Or(fanIn, DefaultFanIn), 2),
	}
}

// Close frees the spool.
func (w *Workspace) Close() {
	if w.spool != nil {
		w.spool.Close()
	}
}

// reserve sets aside length bytes at the end of the spool.
func (w *Workspace) reserve(length int64) (offset int64, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.spool == nil {
		if w.spool, err = os.CreateTemp(w.dir, "spool"); err != nil {
			return 0, err
		}
		if err := os.Remove(w.spool.Name()); err != nil {
			return 0, err
		}
	}
	w.spoolEnd += length
	return w.spoolEnd - length, nil
}

// appendToSpool lets write add segments whose length is not known beforehand.
// Nothing else may reserve meanwhile.
func (w *Workspace) appendToSpool(buffer Memory, write func(*blockWriter) error) error {
	offset, err := w.reserve(0)
	if err != nil {
		return err
	}
	out := newBlockWriter(w.spool, offset, buffer, w.Alive)
	if err := write(out); err != nil {
		return err
	}
	out.flush()
	w.spoolEnd = out.current.Offset
	w.Spilled += out.pairs
	return out.err
}

package shuffle

import (
	"sync"
	"time"
)

// gauge learns whether lz4 pays on the way to one machine. It times windows of
// traffic with and without, uses the quicker, and tries the other now and then,
// because links and processors get busy.
type gauge struct {
	mu       sync.Mutex
	compress bool
	bytes    int
	elapsed  time.Duration
	windows  int
	plain    float64 // seconds a byte; zero until measured
	packed   float64
}

const (
	// A window must be larger than the socket buffers that hide a slow link.
	gaugeWindow = 8 << 20
	retryEvery  = 16
	maxGap      = 4
	// lz4 cannot beat a link that is quicker than lz4 itself: about 300 MB/s.
	lz4SecondsPerByte = 1 / 300e6
)

func (g *gauge) compressing() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.compress
}

// observe records how long a chunk of size plain bytes took to pack and send.
func (g *gauge) observe(compressed bool, size int, elapsed time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if compressed != g.compress {
		return
	}
	g.bytes, g.elapsed = g.bytes+size, g.elapsed+elapsed
	if g.bytes < gaugeWindow {
		return
	}
	if cost := g.elapsed.Seconds() / float64(g.bytes); compressed {
		g.packed = cost
	} else {
		g.plain = cost
	}
	g.bytes, g.elapsed, g.windows = 0, 0, g.windows+1
	// The clearer the choice, the more a window of the other way costs.
	gap := max(g.plain, g.packed) / max(min(g.plain, g.packed), lz4SecondsPerByte)
	retry := g.packed > 0 && float64(g.windows) >= retryEvery*min(gap, maxGap)
	if retry {
		g.windows = 0
	}
	g.compress = g.plain > lz4SecondsPerByte && (g.packed < g.plain) != retry
}

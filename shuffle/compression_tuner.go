package shuffle

import (
	"sync"
	"time"
)

// compressionTuner learns whether lz4 pays on the way to one machine. It times windows of
// traffic with and without, uses the quicker, and tries the other now and then,
// because links and processors get busy.
type compressionTuner struct {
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
	tunerWindow = 8 << 20
	retryEvery  = 16
	maxGap      = 4
	// lz4 cannot beat a link that is quicker than lz4 itself: about 300 MB/s.
	lz4SecondsPerByte = 1 / 300e6
)

func (t *compressionTuner) compressing() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.compress
}

// observe records how long a chunk of size plain bytes took to pack and send.
func (t *compressionTuner) observe(compressed bool, size int, elapsed time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if compressed != t.compress {
		return
	}
	t.bytes, t.elapsed = t.bytes+size, t.elapsed+elapsed
	if t.bytes < tunerWindow {
		return
	}
	if cost := t.elapsed.Seconds() / float64(t.bytes); compressed {
		t.packed = cost
	} else {
		t.plain = cost
	}
	t.bytes, t.elapsed, t.windows = 0, 0, t.windows+1
	// The larger the gap between the two ways, the more it costs to try the slower one, so the less often that is done.
	gap := max(t.plain, t.packed) / max(min(t.plain, t.packed), lz4SecondsPerByte)
	retry := t.packed > 0 && float64(t.windows) >= retryEvery*min(gap, maxGap)
	if retry {
		t.windows = 0
	}
	t.compress = t.plain > lz4SecondsPerByte && (t.packed < t.plain) != retry
}

package wire

import (
	"os"
	"runtime"
	"runtime/metrics"
	"time"
)

// Vitals are the figures of a node's own process.
type Vitals struct {
	Goroutines  int
	Descriptors int
	HeapBytes   int64 // live at the last collection
	Resident    int64 // of a worker, with its task processes
	Uptime      time.Duration
}

var processStart = time.Now()

// OwnVitals measures this process.
func OwnVitals() Vitals {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	descriptors, _ := os.ReadDir("/dev/fd")
	return Vitals{Goroutines: runtime.NumGoroutine(), Descriptors: len(descriptors), HeapBytes: int64(heap[0].Value.Uint64()), Uptime: time.Since(processStart)}
}

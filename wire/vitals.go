package wire

import (
	"os"
	"runtime"
	"runtime/metrics"
)

// Vitals are the figures of a node's own process.
type Vitals struct {
	Goroutines  int   `json:"goroutines"`
	Descriptors int   `json:"descriptors"`
	HeapBytes   int64 `json:"heap_bytes"` // live at the last collection
	Resident    int64 `json:"resident"`   // of a worker, with its task processes
}

// OwnVitals measures this process.
func OwnVitals() Vitals {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	descriptors, _ := os.ReadDir("/dev/fd")
	return Vitals{Goroutines: runtime.NumGoroutine(), Descriptors: len(descriptors), HeapBytes: int64(heap[0].Value.Uint64())}
}

package task

import (
	"time"

	"mrw/wire"
	"mrw/wire/transport"
)

// Setup is what a task process needs for its whole life.
type Setup struct {
	Worker  wire.Node
	Token   transport.Token
	Cluster wire.ClusterID
	Memory  Memory
}

// Order is what a worker tells its task process. Either Launch and Dirs are set, or Divide.
type Order struct {
	Launch *wire.Assignment `codec:",omitempty"`
	Dirs   Dirs
	Divide *wire.DivideOrder `codec:",omitempty"`
}

// Dirs is the folders of one attempt. They differ between attempts, as the worker spreads them over its disks.
type Dirs struct {
	Scratch string   // for all that it writes
	Outputs []string // in which the worker's map outputs may be
	Blocks  []string
}

// Report is what a task process tells its worker.
type Report struct {
	wire.Report
	// Protocol is that of the process's binary, which may have been built with another mrw than the worker.
	Protocol int
	// LeftChildren comes with an outcome. The process is then stopped with them,
	// and not kept warm, because job code may count on children that it has started.
	LeftChildren bool `codec:",omitempty"`
}

// Memory is how a task process divides its memory.
type Memory struct {
	Shuffle int   // for sorting and merging
	Heap    int64 // for job code, records in passing, and network buffers
}

// ProgressInterval is how often a running attempt reports.
const ProgressInterval = 100 * time.Millisecond

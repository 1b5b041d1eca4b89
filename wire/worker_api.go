package wire

// The methods that workers answer, on their control sessions. The master passes them on.
const (
	ReadTrace  Method[TraceQuery, []byte]   = "read trace"
	GetVitals  Method[WorkerID, Vitals]     = "vitals" // the master's own, for no worker
	ProbePeers Method[ProbeQuery, []string] = "probe peers"
)

// Trace is a kind of file that an attempt leaves on its worker.
type Trace string

// The traces.
const (
	Log     Trace = "log"   // its stdout and stderr
	Profile Trace = "pprof" // of the processor, if its job asks for that
)

// TraceQuery asks for a trace from an offset to its present end. One that was never
// written, or has been collected, is empty.
type TraceQuery struct {
	Worker  WorkerID
	Attempt AttemptID
	Trace   Trace
	Offset  int64
}

// ProbeQuery has a worker connect to others. The answer has the error for each, or "".
type ProbeQuery struct {
	Worker WorkerID
	Peers  []Address
}

package wire

import "time"

// None is the request or response of a call that has none.
type None struct{}

// StatusQuery asks about a job. The answer comes when the job ends, or after Wait.
type StatusQuery struct {
	Job         JobID
	SkipPrinted int // how many entries of Printed the client has
	Wait        time.Duration
}

// StepQuery asks about a step. With AwaitResult, the answer comes when it ends.
type StepQuery struct {
	Attempt     AttemptID
	Step        int
	AwaitResult bool
}

// StepState holds as much of a step as is decided.
type StepState struct {
	Plan   *Plan
	Result *StepResult
	// Withdrawn says that a tentative plan has failed, so the next must not be one.
	Withdrawn bool
}

// PlanRequest is a page of the plan of a job's next step. The page that has the last split starts the step.
type PlanRequest struct {
	Attempt AttemptID
	Step    int
	Plan    Plan
	First   int // the index of the page's first split
	Splits  []Split
}

// PiecesPerPage keeps a [PlanRequest] to a few megabytes, and the master's work on it to a few hundredths of a second.
const PiecesPerPage = 16 << 10

// PrintRequest passes a driver's text to the user. Index counts the driver's
// prints, so that a driver that runs again shows nothing twice.
type PrintRequest struct {
	Attempt AttemptID
	Index   int
	Text    string
}

// Arrival says that one of the tasks that run together is ready. The answer comes when all are.
type Arrival struct {
	Attempt AttemptID
	Address string // HOST:PORT, at which its program may listen
}

// PublishRequest asks to begin publishing, after which the job can no longer be killed.
type PublishRequest struct {
	Attempt     AttemptID
	Publication Publication
}

// OutputList is a step's list of finished maps, as it was when a reducer started. A list only grows. When
// a map's subtasks are dropped, the step's reducers are killed, and a list with another serial is begun.
type OutputList struct {
	Serial int // within the job and the term
	Length int // the reducer must know of this many entries before it fetches, as they may withdraw each other
}

// MapOutputsQuery waits for entries past Cursor.
type MapOutputsQuery struct {
	Attempt AttemptID
	List    OutputList
	Cursor  int
}

// UnfetchedReport names map outputs that a reducer has given up on.
type UnfetchedReport struct {
	Attempt     AttemptID
	Sources     []AttemptID
	Reason      string
	Unreachable bool // their worker did not answer; otherwise they are damaged or gone
}

// LostPartsReport names parts of a finished step, by index, that are no longer whole.
type LostPartsReport struct {
	Attempt AttemptID
	Step    int
	Parts   []int
}

// DrainRequest starts, continues or cancels the draining of a worker. The worker
// leaves at the first request that finds nothing left to hand over.
type DrainRequest struct {
	Worker WorkerID
	Cancel bool
	// For puts the worker in maintenance for that long instead. It then keeps its blocks, and does not leave.
	For time.Duration
}

// DrainStatus is what a worker has yet to hand over.
type DrainStatus struct {
	Attempts, Blocks int
	Left             bool
	SoleReplicas     int // of a worker in maintenance: blocks that no other live worker has
}

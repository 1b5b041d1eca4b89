package wire

import "time"

// The methods for commands. All are safe to repeat.
const (
	SubmitJob    Method[Job, None]                   = "submit"
	KillJob      Method[JobID, None]                 = "kill"
	GetStatus    Method[StatusQuery, JobStatus]      = "status"
	ListJobs     Method[None, []JobStatus]           = "jobs"
	ListAttempts Method[AttemptsQuery, AttemptsPage] = "attempts"
	ListWorkers  Method[None, []WorkerStatus]        = "workers"
	DrainWorker  Method[DrainRequest, DrainStatus]   = "drain"
)

// The methods for attempts. The master refuses any but a running attempt with
// [ErrStale].
const (
	GetStep         Method[StepQuery, StepState]         = "step"
	PlanStep        Method[PlanRequest, None]            = "plan"
	Print           Method[PrintRequest, None]           = "print"
	GetPublication  Method[AttemptID, *Publication]      = "publication"
	Publish         Method[PublishRequest, None]         = "publish"
	AwaitMapOutputs Method[MapOutputsQuery, []MapOutput] = "map outputs"
	ReportUnfetched Method[UnfetchedReport, None]        = "unfetched"
	ReportLostParts Method[LostPartsReport, None]        = "lost parts"
)

// StatusQuery asks about a job. The answer comes when the job ends, or after Wait.
type StatusQuery struct {
	Job         JobID
	SkipPrinted int // how many entries of Printed the client has
	Wait        time.Duration
}

// JobState is where a job is in its life.
type JobState string

// The states of a job.
const (
	Waiting   JobState = "waiting"
	Running   JobState = "running"
	Succeeded JobState = "succeeded"
	Failed    JobState = "failed"
	Killed    JobState = "killed"
)

// Ended reports whether the state is final.
func (s JobState) Ended() bool { return s == Succeeded || s == Failed || s == Killed }

// JobStatus describes a job. Its JSON form is part of the command line.
type JobStatus struct {
	ID         JobID        `json:"id"`
	Name       string       `json:"name"`
	State      JobState     `json:"state"`
	Queue      Queue        `json:"queue"`
	Priority   int          `json:"priority,omitempty"`
	Slots      int          `json:"slots,omitempty"` // that it holds
	WaitingFor string       `json:"waiting_for,omitempty"`
	Submitted  time.Time    `json:"submitted"`
	Seconds    float64      `json:"seconds"`
	Output     Path         `json:"output,omitempty"`
	Delivery   *Delivery    `json:"delivery,omitempty"`
	Steps      []StepStatus `json:"steps,omitempty"`
	Counters   Counters     `json:"counters,omitempty"`
	Printed    []string     `json:"printed,omitempty"`
	Events     []JobEvent   `json:"events,omitempty"` // the latest
	Failure    *Failure     `json:"failure,omitempty"`
}

// JobEvent is a mishap, or what the master did about one.
type JobEvent struct {
	At   time.Time `json:"at"`
	Kind EventKind `json:"kind"`
	Text string    `json:"text"`
}

// EventKind classifies a [JobEvent].
type EventKind string

// The kinds of event.
const (
	AttemptFailed EventKind = "attempt_failed"
	WorkerLost    EventKind = "worker_lost"
	WorkerBack    EventKind = "worker_back"
	WorkerBenched EventKind = "worker_benched"
	WorkerShunned EventKind = "worker_shunned"
	OutputDamaged EventKind = "output_damaged"
	PartLost      EventKind = "part_lost"
	RolledBack    EventKind = "rolled_back"
	BackupStarted EventKind = "backup_started"
	BackupWon     EventKind = "backup_won"
	Preempted     EventKind = "preempted"
	Resumed       EventKind = "resumed"
)

// StepStatus is the progress of one step.
type StepStatus struct {
	Maps    PhaseStatus `json:"maps"`
	Reduces PhaseStatus `json:"reduces"`
}

// PhaseStatus is the progress of a step's maps or of its reduces.
type PhaseStatus struct {
	Total    int     `json:"total"`
	Done     int     `json:"done"`
	Running  int     `json:"running"`
	Fraction float64 `json:"fraction"`
}

// WorkerState says whether a worker can be used.
type WorkerState string

// The states of a worker.
const (
	Alive    WorkerState = "alive"
	Joining  WorkerState = "joining" // known by gossip, with no control session so far
	Benched  WorkerState = "benched" // given no tasks for a while
	Draining WorkerState = "draining"
	Drained  WorkerState = "drained"
	Lost     WorkerState = "lost"
)

// WorkerStatus describes a worker. Its JSON form is part of the command line.
type WorkerStatus struct {
	ID      WorkerID    `json:"id"`
	Name    string      `json:"name"`
	Rack    Rack        `json:"rack"`
	Slots   int         `json:"slots"`
	Busy    int         `json:"busy_slots"`
	Drivers int         `json:"drivers"`
	Memory  int64       `json:"memory"`
	Address Address     `json:"address"`
	State   WorkerState `json:"state"`
	Build
}

// Status describes a node as a worker with nothing running.
func (n Node) Status(state WorkerState) WorkerStatus {
	return WorkerStatus{ID: n.Worker, Name: n.Name, Rack: n.Rack, Slots: n.Slots, Memory: n.Memory, Address: n.Address, State: state, Build: n.Build}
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
}

// PlanRequest starts a job's next step.
type PlanRequest struct {
	Attempt AttemptID
	Step    int
	Plan    Plan
	Splits  []Split
}

// PrintRequest passes a driver's text to the user. Index counts the driver's
// prints, so that a driver that runs again shows nothing twice.
type PrintRequest struct {
	Attempt AttemptID
	Index   int
	Text    string
}

// PublishRequest asks for the point of no return.
type PublishRequest struct {
	Attempt     AttemptID
	Publication Publication
}

// MapOutputsQuery waits for entries past Cursor in the list of finished maps.
type MapOutputsQuery struct {
	Attempt AttemptID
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
}

// DrainStatus is what a worker has yet to hand over.
type DrainStatus struct {
	Attempts, Blocks int
	Left             bool
}

package wire

import "time"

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
	ID         JobID        `json:"id" codec:"ID"`
	Name       string       `json:"name" codec:"Name"`
	State      JobState     `json:"state" codec:"State"`
	Queue      Queue        `json:"queue" codec:"Queue"`
	Priority   int          `json:"priority,omitempty" codec:"Priority"`
	Slots      int          `json:"slots,omitempty" codec:"Slots"` // that it holds
	WaitingFor string       `json:"waiting_for,omitempty" codec:"WaitingFor"`
	Submitted  time.Time    `json:"submitted" codec:"Submitted"`
	Seconds    float64      `json:"seconds" codec:"Seconds"`
	Output     Path         `json:"output,omitempty" codec:"Output"`
	Delivery   *Delivery    `json:"delivery,omitempty" codec:"Delivery"`
	Steps      []StepStatus `json:"steps,omitempty" codec:"Steps"`
	Counters   Counters     `json:"counters,omitempty" codec:"Counters"`
	Printed    []string     `json:"printed,omitempty" codec:"Printed"`
	Events     []JobEvent   `json:"events,omitempty" codec:"Events"` // the latest
	Failure    *Failure     `json:"failure,omitempty" codec:"Failure"`
	HeldBackBy []Bottleneck `json:"held_back_by,omitempty" codec:"HeldBackBy,omitempty"`
	// These are empty for a job that version 0.1.0 ran.
	Job       string `json:"job,omitempty" codec:"Job,omitempty"` // as `mrw list` names it, whatever its Name is
	Submitter User   `json:"submitter,omitzero" codec:"Submitter,omitempty"`
	Description
}

// Bottleneck is something that made a job take longer.
type Bottleneck struct {
	Kind    BottleneckKind `json:"kind" codec:"Kind"`
	Seconds float64        `json:"seconds" codec:"Seconds"` // an estimate of what it cost
	Cause   string         `json:"cause" codec:"Cause"`
	Remedy  string         `json:"remedy" codec:"Remedy"`
}

// BottleneckKind classifies a [Bottleneck].
type BottleneckKind string

// The kinds of bottleneck.
const (
	HotPartition     BottleneckKind = "hot_partition"
	LoneReducer      BottleneckKind = "lone_reducer"
	SlowWorker       BottleneckKind = "slow_worker"
	MuchSpilling     BottleneckKind = "spilling"
	UnsplittableFile BottleneckKind = "unsplittable_file"
	UndividedTask    BottleneckKind = "undivided_task"
	LongWait         BottleneckKind = "waiting"
)

// JobEvent is a fault, or what the master did about one.
type JobEvent struct {
	At     time.Time `json:"at" codec:"At"`
	Kind   EventKind `json:"kind" codec:"Kind"`
	Text   string    `json:"text" codec:"Text"`
	Worker WorkerID  `json:"worker_id,omitempty" codec:"Worker,omitempty"` // that is lost
}

// EventKind classifies a [JobEvent].
type EventKind string

// The kinds of event.
const (
	EventAttemptFailed     EventKind = "attempt_failed"
	EventWorkerLost        EventKind = "worker_lost"
	EventWorkerBack        EventKind = "worker_back"
	EventWorkerBenched     EventKind = "worker_benched"
	EventWorkerExcluded    EventKind = "worker_shunned"
	EventOutputDamaged     EventKind = "output_damaged"
	EventPartLost          EventKind = "part_lost"
	EventRolledBack        EventKind = "rolled_back"
	EventBackupStarted     EventKind = "backup_started"
	EventBackupWon         EventKind = "backup_won"
	EventPreempted         EventKind = "preempted"
	EventUndivided         EventKind = "undivided"
	EventReplanned         EventKind = "replanned"
	EventResumed           EventKind = "resumed"
	EventRestarted         EventKind = "restarted"
	EventRestartedTogether EventKind = "restarted-together"
)

// StepStatus is the progress of one step.
type StepStatus struct {
	Maps    PhaseStatus `json:"maps" codec:"Maps"`
	Reduces PhaseStatus `json:"reduces" codec:"Reduces"`
}

// PhaseStatus is the progress of a step's maps or of its reduces. Total and Done count tasks as they were planned.
// Running counts each subtask.
type PhaseStatus struct {
	Total    int     `json:"total" codec:"Total"`
	Done     int     `json:"done" codec:"Done"`
	Running  int     `json:"running" codec:"Running"`
	Fraction float64 `json:"fraction" codec:"Fraction"`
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
	// Maintenance is the state of a worker that has handed over its tasks and is expected back, whether or not it still runs.
	Maintenance WorkerState = "maintenance"
)

// Connected reports whether a worker in this state has a session with the leader.
func (s WorkerState) Connected() bool { return s == Alive || s == Benched || s == Draining }

// WorkerStatus describes a worker. Its JSON form is part of the command line.
type WorkerStatus struct {
	ID       WorkerID      `json:"id"`
	Name     string        `json:"name"`
	Rack     Rack          `json:"rack"`
	Slots    int           `json:"slots"`
	Busy     int           `json:"busy_slots"`
	Drivers  int           `json:"drivers"`
	Memory   int64         `json:"memory"`
	Address  Address       `json:"address"`
	State    WorkerState   `json:"state"`
	Reason   string        `json:"reason,omitempty"` // why it is benched
	Until    time.Time     `json:"until,omitzero"`   // when it stops being benched, or in maintenance
	Troubles []DiskTrouble `json:"disk_troubles,omitempty"`
	// Attempts, under the present leader.
	Succeeded int `json:"succeeded_attempts"`
	Failed    int `json:"failed_attempts"` // or lost
	Build
}

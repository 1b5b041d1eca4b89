package wire

import (
	"crypto/rand"
	"fmt"
	"strings"
)

type (
	// ClusterID tells apart clusters that share a token.
	ClusterID string
	// WorkerID names a worker's folder, so it outlives a restart or a rename.
	WorkerID string
	// MasterID names a master's log, so it outlives a change of address.
	MasterID string
	// BootID names one process of a node.
	BootID string
	// JobID is chosen by the client, which makes a submission safe to repeat.
	JobID string
	// CallID is the same for every repeat of one call.
	CallID uint64
	// Queue names jobs that share one part of the cluster.
	Queue string
	// Rack names machines that tend to fail together.
	Rack string
	// Term counts the masters' turns as leader.
	Term uint64
)

// DefaultRack is the rack of a worker that names none.
const DefaultRack Rack = "default"

// DefaultQueue is the queue of a job that names none.
const DefaultQueue Queue = "default"

// NewID returns an ID with 60 random bits.
func NewID[ID ~string]() ID {
	return ID(strings.ToLower(rand.Text()[:12]))
}

// NewJobID returns an ID that no other job has.
func NewJobID() JobID { return "job-" + NewID[JobID]() }

// TaskKind is the part that a task plays in its job.
type TaskKind uint8

// A job has one driver, then maps and reduces for each step, then one cleanup.
const (
	Driver TaskKind = iota
	Map
	Reduce
	Cleanup
)

func (k TaskKind) String() string {
	return [...]string{"driver", "map", "reduce", "cleanup"}[k]
}

// MarshalText names the kind in JSON.
func (k TaskKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText is its inverse.
func (k *TaskKind) UnmarshalText(text []byte) error {
	for *k = range Cleanup + 1 {
		if k.String() == string(text) {
			return nil
		}
	}
	return Errorf(ErrInvalid, "%q is no kind of task", text)
}

// TakesSlot reports whether tasks of this kind count against a worker's slots.
func (k TaskKind) TakesSlot() bool { return k == Map || k == Reduce }

// TaskID names a task within its job. Step and Index count from zero.
type TaskID struct {
	Kind  TaskKind `json:"kind"`
	Step  int      `json:"step"`
	Index int      `json:"index"`
}

func (t TaskID) String() string {
	switch {
	case !t.Kind.TakesSlot():
		return t.Kind.String()
	case t.Step == 0:
		return fmt.Sprintf("%s %d", t.Kind, t.Index)
	}
	return fmt.Sprintf("%s %d of step %d", t.Kind, t.Index, t.Step+1)
}

// AttemptID names one execution of a task. Try starts again in every term, so
// a new leader never hands out an ID that a stale worker still holds.
type AttemptID struct {
	Job  JobID
	Task TaskID
	Term Term
	Try  int
}

// Name is unique within the job and is safe as a file name.
func (a AttemptID) Name() string {
	return fmt.Sprintf("s%d-%s%d.%d.%d", a.Task.Step, a.Task.Kind, a.Task.Index, a.Term, a.Try)
}

func (a AttemptID) String() string { return string(a.Job) + "/" + a.Name() }

package wire

import (
	"crypto/rand"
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

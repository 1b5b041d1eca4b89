// Package engine runs one attempt of a job inside a task process. It deals in
// bytes; package jobs adds the types. It is not a stable API.
//
// Functions cannot be sent to other machines, so every attempt runs the job's
// program from the top. In the driver, each step is planned and awaited. In a map
// or a reduce, the earlier steps return their logged results at once, and the
// attempt's own step runs its task and ends the program: see replay.go.
package engine

import (
	"context"

	"mrw/jobs/internal/heap"
	"mrw/shuffle"
	"mrw/store"
	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/wire/transport"
)

// Program is a job's code.
type Program func(*Driver) error

// Process is what a task process lends to the attempts that it runs.
type Process struct {
	Worker        wire.Node
	Master        rpc.Caller
	Store         store.Store
	Peers         *transport.Peers
	Memory        shuffle.Memory
	Heap          int64 // what the process may use besides Memory
	ScratchDir    string
	MapOutputPath func(wire.AttemptID) string

	// For finding out whether combiners change the answer.
	NoCombiners, SawCombiner bool

	// Used is set once map or reduce functions have run here. They may have changed package-level variables.
	Used bool
	// Irreplaceable is set where no other process could run an attempt instead.
	Irreplaceable bool

	// These are caches. A process serves only one job.
	steps     []wire.StepState
	replans   int // how often the job had been planned again when steps were fetched
	listings  map[wire.Digest][]store.Entry
	values    map[wire.ValueKey][]byte
	sideFiles sideCache
}

// Run runs an attempt to its end.
func (p *Process) Run(ctx context.Context, assigned wire.Assignment, progress *Progress, program Program) wire.Outcome {
	if assigned.Attempt.Task.Kind != wire.Driver || assigned.Attempt.Try > 1 {
		ctx = store.AfterProbe(ctx)
	}
	if p.replans != assigned.Replans {
		p.steps, p.replans = nil, assigned.Replans
	}
	heap.SetLimit(p.Heap)
	progress.pace.start()
	d := &Driver{Task: newTask(progress.Under(ctx), p, assigned, progress)}
	replayed, planning := &replay{Driver: d}, &driverTask{Driver: d}
	run := replayed.run
	d.role, d.enterStep = replayed, replayed.enterStep
	if assigned.Attempt.Task.Kind == wire.Driver {
		d.role, d.enterStep, run = planning, planning.enterStep, planning.run
	}

	finished := make(chan bool)
	go func() { // a goroutine of its own, for runtime.Goexit
		returned := false
		defer func() { finished <- returned }()
		defer d.recoverPanic()
		d.fail(run(program))
		returned = true
	}()
	if returned := <-finished; !returned && !replayed.ranTask && d.outcome.Failure == nil {
		d.outcome.Failure = &wire.Failure{Blame: wire.BlameJob, Message: "the job called runtime.Goexit"}
	}
	return d.finish()
}

// Package task is what runs inside a task process: it takes attempts from its worker, runs them
// with the engine, and reports on them.
package task

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"mrw/internal/usage"
	"mrw/jobs/engine"
	"mrw/shuffle"
	"mrw/store"
	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/wire/transport"
	"mrw/worker/internal/reaper"
)

// ServeIfTaskProcess must be the first thing that a worker's binary does. In a
// task process it runs attempts of the jobs, and never returns.
func ServeIfTaskProcess(jobs []*engine.Job) {
	if !reaper.IsTaskProcess() {
		return
	}
	fmt.Fprintln(os.Stderr, "task process:", reaper.RunAsSubreaper(func() error { return serveTasks(jobs) }))
	os.Exit(1)
}

// outliveWorker catches the signals that the worker's death can bring, which would end this process
// before it has killed its children: SIGPIPE if it prints, and SIGHUP if any of its group is stopped.
// They are not ignored, as children would inherit that.
func outliveWorker() {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(caught, syscall.SIGHUP)
	}
}

func serveTasks(jobs []*engine.Job) error {
	inherited := os.NewFile(3, "worker")
	socket, err := net.FileConn(inherited)
	if err != nil {
		return fmt.Errorf("only a worker can start one: %w", err)
	}
	inherited.Close() // the copy is close-on-exec
	mux := rpc.ChildSession(socket)
	// The socket closes however the worker dies, and this process and all that it has started then follow.
	outliveWorker()
	dieWithWorker := sync.OnceFunc(func() {
		<-mux.CloseChan()
		reaper.KillDescendants()
		reaper.KillOwnGroup()
	})
	go dieWithWorker()

	control, err := mux.Accept()
	if err != nil {
		return err
	}
	given, err := wire.Receive[Setup](control)
	if err != nil {
		return err
	}
	var current atomic.Pointer[Order]
	process, err := newProcess(given, mux, &current)
	if err != nil {
		return err
	}
	orders := make(chan Order)
	go func() {
		for {
			order, err := wire.Receive[Order](control)
			if err != nil {
				mux.Close()
				return
			}
			orders <- order
		}
	}()
	for err == nil { // if the worker is gone, dieWithWorker ends the wait
		if order := <-orders; order.Launch != nil {
			current.Store(&order)
			process.ScratchDir = order.Dirs.Scratch
			err = runAndReport(process, *order.Launch, bind(jobs, order.Launch.Job), orders, control)
		}
	}
	mux.Close()
	dieWithWorker()
	return err
}

// ballast is never touched, so it takes no memory. With a live heap of almost nothing,
// the collector would otherwise run for every few megabytes of records.
var ballast []byte //nolint:unused // it only has to be there

const maxBallast = 8 << 20

func newProcess(given Setup, master rpc.Caller, current *atomic.Pointer[Order]) (*engine.Process, error) {
	memory, err := shuffle.MapMemory(given.Memory.Shuffle)
	debug.SetGCPercent(400) // records are garbage at once, and the limit below holds a large heap
	debug.SetMemoryLimit(given.Memory.Heap)
	ballast = make([]byte, min(given.Memory.Heap/64, maxBallast))
	peers := transport.NewPeers(transport.NewDialer(given.Token, given.Cluster))
	self := wire.Host{Worker: given.Worker.Worker, Rack: given.Worker.Rack}
	blockDirs := func() []string { return current.Load().Dirs.Blocks }
	return &engine.Process{
		Worker:        given.Worker,
		Master:        master,
		Store:         store.Router{Cluster: store.NewClusterOn(self, blockDirs, master, peers)},
		Peers:         peers,
		Memory:        memory,
		Heap:          given.Memory.Heap,
		MapOutputPath: func(attempt wire.AttemptID) string { return current.Load().outputPath(attempt) },
	}, err
}

// outputPath says where the launched attempt writes its output, or where that of another is.
func (o *Order) outputPath(attempt wire.AttemptID) (path string) {
	if attempt == o.Launch.Attempt || len(o.Dirs.Outputs) == 1 {
		return shuffle.OutputPath(o.Dirs.Scratch, attempt.Job, attempt.Name())
	}
	for _, dir := range o.Dirs.Outputs {
		if path = shuffle.OutputPath(dir, attempt.Job, attempt.Name()); unix.Access(path, unix.F_OK) == nil {
			break
		}
	}
	return path
}

func bind(jobs []*engine.Job, submitted wire.Job) engine.Program {
	return func(d *engine.Driver) error {
		i := slices.IndexFunc(jobs, func(job *engine.Job) bool { return job.Name == submitted.Name })
		if i < 0 {
			return wire.Errorf(wire.ErrInvalid, "the workers' binary has no job %q", submitted.Name)
		}
		program, err := jobs[i].Bind(submitted.Args)
		if err != nil {
			return err
		}
		return program(d)
	}
}

// refreshesPerReport keeps the figures in a report recent.
const refreshesPerReport = 4

func runAndReport(process *engine.Process, assigned wire.Assignment, program engine.Program, orders <-chan Order, control net.Conn) error {
	ctx, cancel := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer cancel()
	var profile bytes.Buffer
	profiling := assigned.Job.Options.Profile && assigned.Slots > 0 && pprof.StartCPUProfile(&profile) == nil // job code may have started its own
	meter := usage.Start()
	var progress engine.Progress
	finished := make(chan wire.Outcome, 1)
	go func() { finished <- process.Run(ctx, assigned, &progress, program) }()
	ticker := time.NewTicker(ProgressInterval / refreshesPerReport)
	defer ticker.Stop()
	for ticks := 0; ; {
		select {
		case outcome := <-finished:
			if profiling {
				pprof.StopCPUProfile()
			}
			leftChildren := reaper.HasRunningChildren() // which reaps those that have ended, so that they are measured
			if outcome.Counters != nil {
				cpu, peak := meter.Read()
				outcome.Counters[wire.CPUMilliseconds] = cpu.Round(time.Millisecond).Milliseconds()
				outcome.Counters.NotePeakMemory(assigned.Attempt.Task.Kind, peak)
			}
			return wire.Send(control, Report{wire.Report{Outcome: &outcome, Profile: profile.Bytes()}, transport.ProtocolVersion, leftChildren})
		case order := <-orders:
			if order.Divide != nil && order.Divide.Attempt == assigned.Attempt {
				progress.Divide(order.Divide.Subtasks)
			}
		case <-ticker.C:
			if ticks++; ticks%refreshesPerReport != 0 && !progress.IsUrgent() {
				progress.Refresh()
			} else if latest, alive := progress.Take(assigned.Attempt); alive {
				if err := wire.Send(control, Report{Report: wire.Report{Progress: &latest}, Protocol: transport.ProtocolVersion}); err != nil {
					return err
				}
			}
		}
	}
}

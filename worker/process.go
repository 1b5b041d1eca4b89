package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/yamux"

	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/wire/transport"
	"mrw/worker/internal/reaper"
	"mrw/worker/task"
)

// process runs attempts, one at a time.
type process interface {
	// run passes what the attempt prints to log. After an error the process is gone.
	run(ctx context.Context, launch task.Order, divide <-chan wire.DivideOrder, log io.Writer, reported func(wire.Report)) (wire.Outcome, error)
	alive() bool
	stop() // kills the process and all that it started, and waits
}

// taskProcess is the worker's handle on a task process.
//
// The two share a socket, with a yamux session on it. The first stream carries a
// [task.Setup], and then Orders one way and Reports the other. The streams that the
// process opens are its calls, which the worker relays to the master.
type taskProcess struct {
	command   *exec.Cmd
	mux       *yamux.Session
	control   net.Conn
	sending   sync.Mutex
	output    *outputPipe
	kill      func()
	processes *processList
	period    context.Context // of the disk that its executable is on, if that is one of the worker's
}

func (p *taskProcess) alive() bool {
	return !p.mux.IsClosed() && (p.period == nil || p.period.Err() == nil)
}

func (p *taskProcess) stop() { p.kill() }

func (p *taskProcess) send(order task.Order) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	return wire.Send(p.control, order)
}

func (s *session) startProcess(assigned wire.Assignment, program string, log io.Writer) (_ process, err error) {
	w, env := s.worker, assigned.Job.Options.Env
	defer func() {
		if shipped, _ := assigned.Job.Program.On(w.Node.Build); err != nil {
			err = startError(err, program, shipped != "")
		}
	}()
	var p *taskProcess
	if env == nil { // a prestarted process has initialised its packages without the job's variables
		p = s.prestarted.take(program)
	}
	if p == nil {
		if p, err = startTaskProcess(program, env, log); err != nil {
			return nil, err
		}
	}
	p.processes = &w.processes
	for _, f := range w.folders.all {
		if filepath.Dir(program) == f.Join(binariesDir) {
			p.period = f.Status().Period
		}
	}
	own := rpc.Router{}
	if len(w.folders.all) > 1 {
		rpc.ReportUnfetched.Handle(own, s.reportUnfetched)
	}
	rpc.AwaitMapOutputs.Handle(own, s.outputLists.await)
	go own.Relay(context.Background(), p.mux, s.mux)
	if p.control, err = p.mux.Open(); err == nil {
		err = wire.Send(p.control, task.Setup{
			Worker: w.Node, Token: w.config.Token, Cluster: w.cluster,
			Memory: w.config.Budget.allot(assigned.WorkerSlots, assigned.Job.Options.TaskMemory),
		})
	}
	if err != nil {
		return nil, p.exitError()
	}
	return p, nil
}

func startTaskProcess(executable string, env []string, log io.Writer) (*taskProcess, error) {
	p := new(taskProcess)
	socket, err := p.start(executable, env, log)
	// A process that was forked while the binary was being fetched holds it open for writing, until its own exec.
	for tries := 0; errors.Is(err, syscall.ETXTBSY) && tries < 100; tries++ {
		time.Sleep(10 * time.Millisecond)
		socket, err = p.start(executable, env, log)
	}
	if err != nil {
		return nil, err
	}
	p.mux = rpc.ParentSession(socket)
	p.kill = sync.OnceFunc(func() {
		_ = syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL) // before Wait frees the ID
		_ = p.command.Process.Kill()                              // job code may have moved it to another group
		_ = p.command.Wait()
		reaper.Orphans.KillLeftBy(p.command.Process)
		p.output.close()
		p.mux.Close()
	})
	return p, nil
}

func (p *taskProcess) start(executable string, env []string, log io.Writer) (net.Conn, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	defer theirs.Close()
	p.command = exec.Command(executable, reaper.TaskArg)
	p.command.Env = slices.DeleteFunc(append(os.Environ(), env...), func(v string) bool { return strings.HasPrefix(v, "MRW_TOKEN=") })
	p.command.ExtraFiles = []*os.File{theirs}
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	socket, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	var printed *os.File
	if p.output, printed, err = newOutputPipe(log); err == nil {
		defer printed.Close()
		p.command.Stdout, p.command.Stderr = printed, printed
		if err = reaper.Orphans.Start(p.command); err != nil {
			p.output.close()
		}
	}
	if err != nil {
		socket.Close()
		return nil, err
	}
	return socket, nil
}

const cancellationGrace = time.Second

var otherProtocolMessage = "the job's binary was built with another version of mrw than the worker has: build it with mrw " + wire.Version + ", and submit the job again"

// run also stops a process whose attempt has left children.
func (p *taskProcess) run(ctx context.Context, launch task.Order, divide <-chan wire.DivideOrder, log io.Writer, reported func(wire.Report)) (wire.Outcome, error) {
	ctx, kill := context.WithCancelCause(ctx)
	defer kill(nil)
	if limit := launch.Launch.Job.Options.TaskMemory; limit > 0 {
		go p.processes.watch(ctx, p.command.Process.Pid, limit, kill)
	}
	p.output.redirect(log)
	defer p.output.redirect(io.Discard)
	var cancellable atomic.Bool
	stopWatching := context.AfterFunc(ctx, func() {
		if cancellable.Load() && !errors.Is(context.Cause(ctx), errTooMuchMemory) && p.command.Process.Signal(syscall.SIGTERM) == nil {
			time.AfterFunc(cancellationGrace, p.stop)
		} else {
			p.stop()
		}
	})
	var report task.Report
	err := p.send(launch)
	go func() {
		select {
		case order := <-divide:
			_ = p.send(task.Order{Divide: &order}) // Receive meets the same error
		case <-ctx.Done():
		}
	}()
	for err == nil && report.Outcome == nil {
		if report, err = wire.Receive[task.Report](p.control); err == nil && report.Protocol != transport.ProtocolVersion {
			stopWatching()
			p.stop()
			return wire.Outcome{Failure: &wire.Failure{Blame: wire.BlameRequest, Message: otherProtocolMessage}}, nil
		} else if report.Progress != nil {
			cancellable.Store(report.Progress.Cancellable)
		}
		reported(report.Report)
	}
	switch {
	case !stopWatching():
		p.stop()
		return wire.Outcome{}, context.Cause(ctx)
	case err != nil:
		return wire.Outcome{}, p.exitError()
	case report.LeftChildren:
		p.stop()
	}
	return *report.Outcome, nil
}

// exitError is the unexpected end of a task process.
type exitError struct {
	state *os.ProcessState
	log   string
}

func (e *exitError) Error() string {
	for line := range strings.Lines(e.log) {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			return strings.TrimSpace(line)
		}
	}
	return fmt.Sprintf("the task process exited unexpectedly (%v)", e.state)
}

func (p *taskProcess) exitError() error {
	p.stop()
	return &exitError{state: p.command.ProcessState}
}

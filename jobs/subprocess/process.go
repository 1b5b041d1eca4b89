package subprocess

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// process is a command, in a process group of its own so that its children end with it.
//
// The group's leader is a watchdog, which kills the group when its stdin closes. So the
// group also ends however this process does, and its ID cannot be reused meanwhile. The
// watchdog is told the command's ID too, since some, such as timeout, start another group.
// On Linux, children in yet other groups are killed when the attempt ends.
type process struct {
	command        *exec.Cmd
	stdin          *os.File
	stdout, stderr *outputPipe
	kill           func() // with its children
}

func startProcess(words []string, dir string, environment []string) (_ *process, err error) {
	watchdog := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read -r command; read -r _; kill -s KILL -- -$command; kill -s KILL 0")
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	toWatchdog, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	} else if err := watchdog.Start(); err != nil {
		return nil, err
	}
	p := &process{command: exec.Command(words[0], words[1:]...)}
	p.kill = sync.OnceFunc(func() {
		_ = syscall.Kill(-watchdog.Process.Pid, syscall.SIGKILL)
		if started := p.command.Process; started != nil {
			_ = syscall.Kill(-started.Pid, syscall.SIGKILL)
		}
		_ = watchdog.Wait()
	})
	var ours, theirs [3]*os.File
	var errs [3]error
	theirs[0], ours[0], errs[0] = os.Pipe()
	ours[1], theirs[1], errs[1] = os.Pipe()
	ours[2], theirs[2], errs[2] = os.Pipe()
	defer closeAll(theirs[:]...)
	if err = errors.Join(errs[:]...); err == nil {
		p.stdin, p.stdout, p.stderr = ours[0], &outputPipe{pipe: ours[1]}, &outputPipe{pipe: ours[2]}
		p.command.Stdin, p.command.Stdout, p.command.Stderr = theirs[0], theirs[1], theirs[2]
		p.command.Dir, p.command.Env = dir, environment
		p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: watchdog.Process.Pid}
		err = p.command.Start()
	}
	if err != nil {
		closeAll(ours[:]...)
		p.kill()
		return nil, err
	}
	fmt.Fprintln(toWatchdog, p.command.Process.Pid)
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// stderrGracePeriod is how long a child that holds only stderr, such as a heartbeat, may outlive the command.
const stderrGracePeriod = 2 * time.Second

// wait returns the command's failure, once the readers of its stdout and stderr have ended too.
func (p *process) wait(anyExitStatus bool, stdoutRead, stderrRead <-chan struct{}) error {
	status, reap := awaitExit(p.command)
	succeeded := status == 0 || status > 0 && anyExitStatus
	p.stdout.commandExited(time.Now())
	p.stderr.commandExited(time.Now())
	if succeeded {
		<-stdoutRead
	}
	select {
	case <-stderrRead:
	case <-time.After(stderrGracePeriod):
	}
	p.kill()
	p.stdout.expire()
	p.stderr.expire()
	<-stdoutRead
	<-stderrRead
	closeAll(p.stdin, p.stdout.pipe, p.stderr.pipe)
	if err := reap(); !succeeded {
		return err
	}
	return nil
}

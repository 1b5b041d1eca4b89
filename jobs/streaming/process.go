package streaming

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// process is a command, in a process group of its own so that its children end with it.
//
// The group's leader is a keeper, which kills the group when its stdin closes. So the
// group also ends however this process does, and its ID cannot be reused meanwhile.
type process struct {
	command        *exec.Cmd
	stdin          *os.File
	stdout, stderr *outlet
	kill           func() // the whole group
}

func startProcess(words []string, dir string, environment []string) (_ *process, err error) {
	keeper := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0")
	keeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := keeper.StdinPipe(); err != nil {
		return nil, err
	} else if err := keeper.Start(); err != nil {
		return nil, err
	}
	p := &process{command: exec.Command(words[0], words[1:]...), kill: sync.OnceFunc(func() {
		_ = syscall.Kill(-keeper.Process.Pid, syscall.SIGKILL)
		_ = keeper.Wait()
	})}
	var ours, theirs [3]*os.File
	var errs [3]error
	theirs[0], ours[0], errs[0] = os.Pipe()
	ours[1], theirs[1], errs[1] = os.Pipe()
	ours[2], theirs[2], errs[2] = os.Pipe()
	defer closeAll(theirs[:]...)
	if err = errors.Join(errs[:]...); err == nil {
		p.stdin, p.stdout, p.stderr = ours[0], &outlet{pipe: ours[1]}, &outlet{pipe: ours[2]}
		p.command.Stdin, p.command.Stdout, p.command.Stderr = theirs[0], theirs[1], theirs[2]
		p.command.Dir, p.command.Env = dir, environment
		p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: keeper.Process.Pid}
		err = p.command.Start()
	}
	if err != nil {
		closeAll(ours[:]...)
		p.kill()
		return nil, err
	}
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

var errNotReading = errors.New("the command reads no more")

// Write writes to the command's stdin.
func (p *process) Write(data []byte) (int, error) {
	n, err := p.stdin.Write(data)
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, os.ErrClosed) {
		err = errNotReading
	}
	return n, err
}

// orphanGrace is how long the children that a command leaves behind may go on writing.
const orphanGrace = 2 * time.Second

// wait returns how the command ended, once awaitReaders has returned too.
func (p *process) wait(awaitReaders func()) error {
	err := p.command.Wait()
	cutOff := time.AfterFunc(orphanGrace, func() {
		p.kill()
		p.stdout.cutOff()
		p.stderr.cutOff()
	})
	awaitReaders()
	cutOff.Stop()
	p.kill()
	closeAll(p.stdin, p.stdout.pipe, p.stderr.pipe)
	return err
}

// outlet reads a pipe that a process which has left the group may hold open for ever.
// Once it is cut off, it gives what is in the pipe, however late it is asked, and ends.
type outlet struct {
	pipe    *os.File
	drained int
}

const largestPipe = 1 << 20

func (o *outlet) cutOff() { _ = o.pipe.SetReadDeadline(time.Now()) } // it fails if the reading is over

func (o *outlet) Read(data []byte) (n int, err error) {
	if n, err = o.pipe.Read(data); !errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err
	}
	raw, err := o.pipe.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), data) }) // it does not block
	}
	if err != nil {
		return 0, err
	} else if n <= 0 || o.drained > largestPipe {
		return 0, io.EOF
	}
	o.drained += n
	return n, nil
}

package subprocess

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"mrw/jobs/engine"
)

// Command is a program that has been started. Its caller must call [Command.Wait].
type Command struct {
	process *process
	ended   <-chan struct{}
	hint    string // is added to the error if the program fails

	// These are set when ended is closed.
	log                string // the end of its stderr
	outputErr, exitErr error
}

// Start starts a program in the folder, and calls read with its stdout on another goroutine. If read fails, the program is killed.
// An exit status other than zero is a failure, unless anyExitStatus is set.
func (d *Dir) Start(words, environment []string, anyExitStatus bool, read func(stdout io.Reader) error) (*Command, error) {
	p, hint, err := d.startProgram(words, environment)
	if err != nil {
		return nil, err
	}
	c := &Command{process: p, hint: hint}
	stderrRead := background(func() { c.log = d.reporter.read(progressReader{p.stderr, d.Task.Progress}) })
	stdoutRead := background(func() {
		if c.outputErr = read(progressReader{p.stdout, d.Task.Progress}); c.outputErr != nil {
			p.kill()
		}
	})
	c.ended = background(func() { c.exitErr = p.wait(anyExitStatus, stdoutRead, stderrRead) })
	return c, nil
}

// ErrNotReading is the error of a write to a command that has closed its stdin, or has ended.
var ErrNotReading = errors.New("the command has stopped reading its input")

// Write writes to the command's stdin.
func (c *Command) Write(data []byte) (int, error) {
	n, err := c.process.stdin.Write(data)
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, os.ErrClosed) {
		err = ErrNotReading
	}
	return n, err
}

// UnreadBytes returns how much of its input the command has yet to read. It is always zero on macOS.
func (c *Command) UnreadBytes() int { return unreadBytes(c.process.stdin) }

// Ended returns a channel that is closed once the command has ended, and all of its output has been read.
func (c *Command) Ended() <-chan struct{} { return c.ended }

// Kill kills the command and its children.
func (c *Command) Kill() { c.process.kill() }

// Wait closes the command's stdin, and waits until it has ended.
func (c *Command) Wait() *os.ProcessState {
	c.process.stdin.Close()
	<-c.ended
	return c.process.command.ProcessState
}

// Err is called after Wait, and returns why the command has failed, if it has. The error calls it by this name, and
// has the hint after an exit status.
func (c *Command) Err(name, hint string) error {
	switch orphans := errors.Is(c.outputErr, errOrphans); {
	case c.outputErr != nil && !orphans: // the command was killed because of it
		return c.outputErr
	case c.exitErr != nil:
		return engine.Detailed{Err: fmt.Errorf("%s ended with %w%s%s", name, c.exitErr, hint, c.hint), Detail: c.log}
	case orphans:
		return fmt.Errorf("%s %w", name, c.outputErr)
	}
	return nil
}

// background returns a channel that is closed when work is done.
func background(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

// progressReader counts whatever a command writes as progress.
type progressReader struct {
	io.Reader
	progress *engine.Progress
}

func (p progressReader) Read(data []byte) (int, error) {
	defer p.progress.Report()
	return p.Reader.Read(data)
}

package streaming

import (
	"bufio"
	"time"

	"mrw/jobs/engine"
	"mrw/jobs/subprocess"
)

// commandInput is the standard input of a command.
//
// A pipe and its buffers hold thousands of short lines, so a slow command could be far behind what it has been fed.
// Its task would then seem to be nearly over, with nothing left to divide, and its user would not be told that idle
// slots could help. So a mapper or a reducer gets only as much at a time as it soon reads.
type commandInput struct {
	*bufio.Writer
	command *subprocess.Command
	batch   int // how many bytes to send before waiting for the command to read them; at pipeBuffer or more, nothing waits
}

// A batch is doubled if it is read within this time.
const batchTime = 20 * time.Millisecond

func newCommandInput(c *subprocess.Command) *commandInput {
	return &commandInput{bufio.NewWriterSize(c, pipeBuffer), c, pipeBuffer}
}

// paced returns the input of a task's mapper or reducer.
func (in *commandInput) paced(t *engine.Task) *commandInput {
	if t.MayBeDivided() {
		in.batch = 1
	}
	return in
}

// lines writes each pair as a line.
func (in *commandInput) lines(separator []byte) emit {
	write := linesTo(in.Writer, separator)
	if in.batch >= pipeBuffer {
		return write
	}
	return func(key, value []byte) error {
		if err := write(key, value); err != nil || in.batch >= pipeBuffer || in.Buffered() < in.batch {
			return err
		}
		return in.sendBatch()
	}
}

func (in *commandInput) sendBatch() error {
	start, err := time.Now(), in.Flush()
	for pause := 50 * time.Microsecond; err == nil && in.command.UnreadBytes() > 0; pause = min(2*pause, batchTime/4) {
		select {
		case <-in.command.Ended():
			return subprocess.ErrNotReading
		case <-time.After(pause):
		}
	}
	if time.Since(start) < batchTime {
		in.batch *= 2
	}
	return err
}

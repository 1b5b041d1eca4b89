package streaming

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/kballard/go-shellquote"

	"mrw/jobs/engine"
	"mrw/jobs/subprocess"
)

const pipeBuffer = 64 << 10

// command is a mapper, a combiner or a reducer.
type command struct {
	text  string // as it was typed
	words []string
}

// run runs a command to its end. It calls feed on this goroutine, and each on another.
func (c *config) run(dir *subprocess.Dir, role string, cmd *command, more Properties, each func(line []byte) error, feed func(stdin *commandInput) error) error {
	t := dir.Task
	running, err := dir.Start(cmd.words, c.environment(dir, more), c.anyExitStatus, func(stdout io.Reader) error {
		return readOutput(role, stdout, t.RecordLimit(), each)
	})
	if err != nil {
		return fmt.Errorf("the %s %s cannot start: %w%s", role, cmd.words[0], err, shellHint(cmd.text, c.shipped != nil))
	}
	stdin := newCommandInput(running)
	inputErr := feed(stdin)
	if inputErr == nil {
		inputErr = stdin.Flush()
	}
	if errors.Is(inputErr, subprocess.ErrNotReading) { // its exit status decides whether that is a failure
		inputErr = nil
	} else if inputErr != nil {
		running.Kill()
	}
	t.NoteChild(running.Wait())
	if inputErr != nil {
		return inputErr
	}
	if role != "combiner" { // which runs while the mapper is being fed
		t.Offset = engine.NoOffset // the input was written ahead of what the command had read
	}
	return running.Err(fmt.Sprintf("the %s `%s`", role, shellquote.Join(cmd.words...)), shellHint(cmd.text, c.shipped != nil))
}

func readOutput(role string, stdout io.Reader, limit int, each func(line []byte) error) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(make([]byte, pipeBuffer), limit)
	lines.Split(scanLines)
	for lines.Scan() {
		if err := each(lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return invalid("the %s wrote a line longer than the record limit of %d bytes", role, limit)
	}
	return lines.Err()
}

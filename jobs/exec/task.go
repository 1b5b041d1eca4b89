package exec

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"mrw/jobs/engine"
	"mrw/jobs/subprocess"
)

func (c *config) runCopy(t *engine.Task, part *bufio.Writer) error {
	return subprocess.InDir(t, c.shipped, func(dir *subprocess.Dir) (err error) {
		words, rank := c.words, t.Attempt.Task.Index
		environment := append(dir.Environment(), "MRW_JOB="+string(t.Job.ID), "MRW_RANK="+strconv.Itoa(rank), "MRW_SIZE="+strconv.Itoa(c.tasks))
		if c.each != "" {
			environment = append(environment, lineVariable+"="+c.lines[rank])
			if words, err = withLine(words, c.lines[rank]); err != nil {
				return err
			}
		}
		if c.together {
			peers, err := t.Rendezvous()
			if err != nil {
				return err
			}
			host, port, _ := net.SplitHostPort(peers[rank]) // it is valid, because this task has made it
			environment = append(environment, "MRW_PEERS="+strings.Join(peers, ","), "MRW_HOST="+host, "MRW_PORT="+port)
		}
		var stdout io.Writer = os.Stderr // the attempt's log
		if c.hasOutput {
			stdout = part
		}
		t.InputRecords = 1
		if err = run(dir, words, environment, stdout); err != nil && c.each != "" {
			err = fmt.Errorf("for the line %.200q, %w", c.lines[rank], err)
		}
		return err
	})
}

// run runs a command with an empty stdin, and copies its output byte for byte.
func run(dir *subprocess.Dir, words, environment []string, output io.Writer) error {
	running, err := dir.Start(words, environment, false, func(stdout io.Reader) error {
		_, err := io.Copy(output, stdout)
		return err
	})
	if err != nil && len(words) == 1 && strings.Contains(words[0], " ") {
		return fmt.Errorf("the command cannot start: %w; no shell runs it, so write `%s`", err, shellquote.Join("sh", "-c", words[0]))
	} else if err != nil {
		return fmt.Errorf("the command %s cannot start: %w", words[0], err)
	}
	running.Wait()
	return running.Err(fmt.Sprintf("the command `%s`", shellquote.Join(words...)), "")
}

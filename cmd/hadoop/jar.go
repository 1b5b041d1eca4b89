package hadoop

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mrw/jobs/streaming"
	"mrw/wire"
)

// jar goes by the file's name, and never opens it.
func (s *shell) jar(args []string) error {
	switch {
	case len(args) == 0:
		return usagef("jar needs a file's name")
	case strings.Contains(filepath.Base(args[0]), "streaming"):
		return s.streaming(args[1:])
	case strings.Contains(filepath.Base(args[0]), "examples"):
		return s.example(args[1:])
	}
	return usagef("mrw cannot run the Java in %s: it stands in only for Hadoop's streaming and examples jars", args[0])
}

// The exit statuses of Hadoop Streaming.
const (
	failed       = 1
	notFound     = 2
	outputExists = 4
	otherIO      = 5
	interrupted  = 6
)

func (s *shell) submit(job []string, output string, background bool) error {
	if path, err := s.path(output); err == nil && !slices.Contains(job, "--overwrite") {
		if _, err := s.store.Stat(s.ctx, path); err == nil {
			return exit{outputExists, fmt.Errorf("the output directory %s already exists", output)}
		}
	}
	id, err := s.Run(s.ctx, append([]string{"submit", "--detach"}, job...)...)
	switch {
	case s.ctx.Err() != nil && err != nil:
		return exit{interrupted, err}
	case errors.Is(err, fs.ErrNotExist):
		return exit{notFound, err}
	case errors.Is(err, wire.ErrUnavailable):
		return exit{otherIO, err}
	case err != nil:
		return exit{failed, err}
	}
	s.info("Submitted application application_%s", streaming.Serial(id))
	s.info("Running job: %s", jobName(id))
	if background {
		return nil
	}
	return s.follow(id, output)
}

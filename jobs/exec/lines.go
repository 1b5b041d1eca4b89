package exec

import (
	"bytes"

	"github.com/dustin/go-humanize"

	"mrw/jobs/engine"
	"mrw/jobs/internal/records"
	"mrw/wire"
)

const (
	maxLineBytes = 100 << 10 // Linux takes no argument or variable of more than 128 KiB
	maxEachBytes = 32 << 20  // since every task process holds all the lines
)

// knownLines saves a process from reading the file for each of its tasks. A process serves only one job.
var knownLines []string

// readLines leaves out blank lines.
func readLines(t *engine.Task, file wire.Path) ([]string, error) {
	if knownLines != nil {
		return knownLines, nil
	}
	lines, size := []string{}, 0
	err := t.ReadSideInput(engine.Source{Paths: []wire.Path{file}}, true, func(side *engine.Task) engine.ReadPiece {
		return func(in records.Input) error {
			return records.Lines(in, func(line []byte, offset int64) error {
				side.Offset, size = offset, size+len(line)
				switch {
				case len(line) > maxLineBytes || bytes.IndexByte(line, 0) >= 0:
					return invalid("a line for --each can have neither a NUL nor more than %s", humanize.IBytes(maxLineBytes))
				case size > maxEachBytes || len(lines) == wire.MaxMaps:
					return invalid("--each takes at most %d lines and %s", wire.MaxMaps, humanize.IBytes(maxEachBytes))
				case len(bytes.TrimSpace(line)) > 0:
					lines = append(lines, string(line))
				}
				return nil
			})
		}
	})
	if err == nil {
		knownLines = lines
	}
	return lines, err
}

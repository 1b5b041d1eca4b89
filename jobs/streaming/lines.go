package streaming

import (
	"bufio"
	"bytes"
)

// emit passes on a pair, whose bytes last only for the call.
type emit func(key, value []byte) error

// lineSplitter divides a line that a command wrote after so many fields. A line with fewer is all key.
type lineSplitter struct {
	separator []byte
	keyFields int
}

func (c lineSplitter) cut(line []byte) (key, value []byte) {
	end := -len(c.separator)
	for range c.keyFields {
		start := end + len(c.separator)
		length := bytes.Index(line[start:], c.separator)
		if length < 0 {
			return line, nil
		}
		end = start + length
	}
	return line[:end], line[end+len(c.separator):]
}

func (c lineSplitter) into(out emit) func(line []byte) error {
	return func(line []byte) error { return out(c.cut(line)) }
}

// linesTo writes the separator even before an empty value, as Hadoop does.
func linesTo(w *bufio.Writer, separator []byte) emit {
	return func(key, value []byte) error {
		_, err := w.Write(append(append(append(append(w.AvailableBuffer(), key...), separator...), value...), '\n'))
		return err
	}
}

// scanLines is a [bufio.SplitFunc] for lines that end at LF, CRLF or CR.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	if cr := bytes.IndexByte(data[:end], '\r'); cr >= 0 && cr < end-1 {
		return cr + 1, data[:cr], nil
	} else if end == len(data) && (!atEOF || end == 0) {
		return 0, nil, nil
	}
	return min(end+1, len(data)), bytes.TrimSuffix(data[:end], []byte("\r")), nil
}

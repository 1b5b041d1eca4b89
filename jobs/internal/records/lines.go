// Package records finds the records in a piece of a file.
//
// A piece owns the records that start in it, and reads past its end to finish
// the last. So the pieces of a file, wherever they are cut, yield each record
// exactly once. A file that has to be decoded belongs whole to its first piece.
package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"mrw/wire"
)

// Visit receives a record, valid until it returns, and the offset of its first byte.
type Visit func(record []byte, offset int64) error

const readSize = 256 << 10

// ErrTooLong is a record past the limit.
var ErrTooLong = wire.Errorf(wire.ErrInvalid, "longer than the record limit")

var byteOrderMark = []byte("\ufeff")

// Lines visits the lines of a piece, without their ends: LF, CRLF or a lone CR.
// A byte order mark is no part of the first line.
func Lines(in Input, visit Visit) error { return scan(in, 0, visit) }

// scan takes line ends within quotes as data, if it is given a separator of fields.
func scan(in Input, separator byte, visit Visit) error {
	// Starting a byte early makes the first line found, whole or not, another piece's.
	// That cannot tell a quoted line end, so such pieces are cut between records.
	skipFirst := in.Offset > 0 && (separator == 0 || in.Sampling)
	start := in.Offset
	if skipFirst {
		start--
	}
	from, err := in.open(start, true)
	if err != nil || from.Reader == nil {
		return err
	}
	s := scanner{span: from, limit: in.Limit, buffer: make([]byte, min(readSize-1, from.end-from.offset, in.FileSize*8)+1)}
	if skipFirst && !s.decoded {
		if _, err := s.line(false); err != nil {
			return err
		}
	}
	for s.separator = separator; s.offset < s.end; {
		start := s.offset
		line, err := s.line(true)
		if start == 0 {
			line = bytes.TrimPrefix(line, byteOrderMark)
		}
		if err != nil || len(line) == 0 && s.unended { // the end, or a file of nothing but the mark
			return err
		}
		if err := visit(line, start); err != nil {
			return err
		}
	}
	return nil
}

type scanner struct {
	span      // its offset is the window's
	limit     int
	separator byte
	buffer    []byte
	window    []byte // loaded and not yet consumed
	atEOF     bool
	unended   bool // the last line ran into the end of the file
	hasCR     bool // else the search for LF alone, which is vectorised, is enough
}

// line consumes a line. One that is not kept may be of any length, and is
// followed no further than the end of the piece.
func (s *scanner) line(keep bool) ([]byte, error) {
	for {
		length, ending := s.findEnd(0)
		if s.separator != 0 && bytes.IndexByte(s.window[:length], '"') >= 0 {
			length, ending = s.findEndOutsideQuotes()
		}
		if length > s.limit && keep {
			return nil, fmt.Errorf("the record at byte %d is %w of %s", s.offset, ErrTooLong, humanize.IBytes(uint64(s.limit)))
		}
		mayBeHalfOfCRLF := ending == 1 && length+1 == len(s.window) && s.window[length] == '\r'
		if s.atEOF || ending > 0 && !mayBeHalfOfCRLF {
			line := s.window[:length]
			s.consume(length + ending)
			s.unended = ending == 0
			return line, nil
		}
		if !keep {
			s.consume(length)
			if s.offset >= s.end {
				return nil, nil
			}
		}
		if err := s.load(); err != nil {
			return nil, err
		}
	}
}

// findEnd returns where in the window the line that goes on at from ends, and the
// length of its ending, if it has one.
func (s *scanner) findEnd(from int) (end, ending int) {
	if !s.hasCR {
		if length := bytes.IndexByte(s.window[from:], '\n'); length >= 0 {
			return from + length, 1
		}
		return len(s.window), 0
	}
	for i := from; i < len(s.window); i++ {
		if b := s.window[i]; b == '\r' && i+1 < len(s.window) && s.window[i+1] == '\n' {
			return i, 2
		} else if b == '\r' || b == '\n' {
			return i, 1
		}
	}
	return len(s.window), 0
}

func (s *scanner) consume(n int) { s.window, s.offset = s.window[n:], s.offset+int64(n) }

func (s *scanner) load() error {
	if len(s.window) == len(s.buffer) {
		s.buffer = make([]byte, min(max(2*len(s.buffer), 4<<10), s.limit+2))
	}
	kept := copy(s.buffer, s.window)
	n, err := s.fill(s.buffer[kept:])
	s.window = s.buffer[:kept+n]
	s.atEOF = errors.Is(err, io.EOF)
	s.hasCR = bytes.IndexByte(s.window, '\r') >= 0
	if s.atEOF {
		return nil
	}
	return err
}

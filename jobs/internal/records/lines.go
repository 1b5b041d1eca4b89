// Package records finds the records in a piece of a file.
//
// A piece owns the records that start in it, and reads past its end to finish
// the last. So the pieces of a file, wherever they are cut, yield each record
// exactly once. A file that has to be decoded belongs whole to its first piece,
// except that the lines of some compressed files are shared out by blocks: see [Input.CanCut].
package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/dustin/go-humanize"

	"mrw/wire"
)

// Visit receives a record, valid until it returns, and the offset of its first byte.
type Visit func(record []byte, offset int64) error

const (
	readSize    = 256 << 10
	minReadSize = 4 << 10
)

// ErrTooLong is a record past the limit.
var ErrTooLong = wire.Errorf(wire.ErrInvalid, "longer than the record limit")

// errEnough is how a visitor in this package stops a scanner.
var errEnough = errors.New("enough records")

// Lines visits the lines of a piece, without their ends: LF, CRLF or a lone CR, or else [Text.Delimiter].
// A byte order mark is no part of the first line.
func Lines(in Input, visit Visit) error {
	return LinesAs(in, func(text []byte) []byte { return text }, visit)
}

// LinesAs is [Lines] for a visitor that needs copies. It calls convert for up to 2 KiB of lines at a time, or for a longer line.
func LinesAs[T string | []byte](in Input, convert func(text []byte) T, visit func(line T, offset int64) error) error {
	from, err := in.openAnywhere()
	if err != nil || from.Reader == nil {
		return err
	}
	s := newScanner(in, from, in.readSize())
	defer s.close()
	if in.Delimiter != "" {
		s.delimiter = []byte(in.Delimiter)
	} else if in.KeepCR {
		if s.crEnds, err = in.lacksLF(s.head); err != nil {
			return err
		}
	}
	if err := s.skipTo(in.Offset); err != nil {
		return err
	}
	return eachInRuns(s, convert, visit)
}

// lacksLF reports whether a file has a CR and no LF in its first mebibyte, as old Mac files do.
func (in Input) lacksLF(head []byte) (_ bool, err error) {
	if bytes.IndexByte(head, '\n') < 0 && len(head) == headSize {
		head, err = in.Head(1 << 20)
	}
	return bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0, err
}

type scanner struct {
	span    // its offset is the window's
	limit   int
	crEnds  bool   // a lone CR ends a line, and is not data
	syntax  syntax // if it is set, the records are rows
	comment []byte // starts a line in which quotes mean nothing
	// delimiter, if it is set, is all that ends a line.
	delimiter []byte

	buffer   []byte
	window   []byte // loaded and not yet consumed
	atEOF    bool
	unended  bool // the last line ran into the end of the file
	hasCR    bool // the window has a CR; without one, it is enough to search for LF
	inQuotes bool // the window ends within a quoted field
}

func newScanner(in Input, from span, bufferSize int64) *scanner {
	return &scanner{span: from, limit: in.Limit, crEnds: true, buffer: make([]byte, min(bufferSize-1, from.end-from.offset, in.FileSize*8)+1)}
}

// skipTo is for a scanner that may have started before its piece. The lines
// that start there, whole or not, are another piece's.
func (s *scanner) skipTo(piece int64) (err error) {
	for s.offset < piece && !s.decoded && !s.unended && err == nil {
		_, err = s.line(false)
	}
	return err
}

// each visits the records that start before the end of the piece.
func (s *scanner) each(visit Visit) error { return s.eachBefore(math.MaxInt64, visit) }

// eachBefore is each for the records that also start before an offset.
func (s *scanner) eachBefore(offset int64, visit Visit) error {
	for s.offset < min(offset, s.end) {
		start := s.offset
		line, err := s.line(true)
		if start == 0 {
			line = bytes.TrimPrefix(line, byteOrderMark)
		}
		if err != nil || len(line) == 0 && s.unended { // the end, or a file of nothing but the mark
			return err
		}
		if s.charset.name != "" {
			if line, err = s.charset.record(line); err != nil {
				return err
			}
		}
		if err := visit(line, start); err != nil {
			return err
		}
	}
	return nil
}

// line consumes a line. One that is not kept may be of any length, and is
// followed no further than the end of the piece.
func (s *scanner) line(keep bool) ([]byte, error) {
	if s.delimiter != nil {
		return s.delimited(keep)
	}
	for {
		length, ending := s.findEnd(0)
		if s.syntax.separator != 0 && bytes.IndexByte(s.window[:length], '"') >= 0 && (len(s.comment) == 0 || !bytes.HasPrefix(s.window, s.comment)) {
			length, ending = s.findRowEnd()
		}
		if length > s.limit && keep {
			return nil, s.tooLong()
		}
		mayBeHalfOfCRLF := ending == 1 && length+1 == len(s.window) && s.window[length] == '\r'
		if s.atEOF || ending > 0 && !mayBeHalfOfCRLF {
			line := s.window[:length]
			s.consume(length + ending)
			if s.unended = ending == 0; s.unended && !s.crEnds {
				line = bytes.TrimRight(line, "\r")
			}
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

func (s *scanner) tooLong() error {
	err := fmt.Errorf("the record at byte %d is %w of %s", s.offset, ErrTooLong, humanize.IBytes(uint64(s.limit)))
	if s.inQuotes {
		return fmt.Errorf("%w, and a quote in it is not closed by then", err)
	}
	return err
}

// findEnd returns where in the window the line that goes on at from ends, and the
// length of its ending, if it has one.
func (s *scanner) findEnd(from int) (end, ending int) {
	if !s.hasCR || !s.crEnds {
		length := bytes.IndexByte(s.window[from:], '\n')
		if length < 0 {
			return len(s.window), 0
		}
		end = from + length
		for s.hasCR && end > 0 && s.window[end-1] == '\r' { // Python on Windows can write two
			end--
		}
		return end, from + length + 1 - end
	}
	const stride = 256 // or in a file with no LF, each line would search the whole window for one
	for ; from < len(s.window); from += stride {
		text := s.window[from:min(from+stride, len(s.window))]
		lf := bytes.IndexByte(text, '\n')
		if lf >= 0 {
			text = text[:lf]
		}
		if cr := bytes.IndexByte(text, '\r'); cr >= 0 {
			if end = from + cr; end+1 < len(s.window) && s.window[end+1] == '\n' {
				return end, 2
			}
			return end, 1
		} else if lf >= 0 {
			return from + lf, 1
		}
	}
	return len(s.window), 0
}

func (s *scanner) consume(n int) { s.window, s.offset = s.window[n:], s.offset+int64(n) }

func (s *scanner) load() error {
	if len(s.window) == len(s.buffer) {
		s.buffer = make([]byte, min(max(2*len(s.buffer), minReadSize), s.limit+max(len(s.delimiter), 2)))
	}
	kept := copy(s.buffer, s.window)
	room := s.buffer[kept:]
	if unread := s.end - s.offset - int64(kept); unread < int64(len(room)) { // the next piece is read only to finish a line
		room = room[:min(len(room), int(max(unread, 0))+max(kept, minReadSize))]
	}
	n, err := fill(s.Reader, room)
	s.window = s.buffer[:kept+n]
	if s.rest != nil && errors.Is(err, io.EOF) {
		s.end = s.offset + int64(len(s.window)+max(len(s.delimiter), 1)) // a line is the piece's if the ending before it starts there
		s.Reader, s.rest, err = s.rest(), nil, nil
	}
	s.atEOF = errors.Is(err, io.EOF)
	s.hasCR = bytes.IndexByte(s.window, '\r') >= 0
	if s.atEOF {
		return nil
	}
	return err
}

// Package records finds the records in a piece of a file.
//
// A piece owns the records that start in it, and reads past its end to finish
// the last. So the pieces of a file, wherever they are cut, yield each record
// exactly once.
package records

import (
	"bytes"
	"errors"
	"io"

	"github.com/dustin/go-humanize"

	"mrw/wire"
)

// Visit receives a record, valid until it returns, and the offset of its first byte.
type Visit func(record []byte, offset int64) error

const readSize = 256 << 10

var byteOrderMark = []byte("\ufeff")

// Lines visits the lines of a piece, without their ends: LF, CRLF or a lone CR.
// A UTF-8 byte order mark is no part of the first line.
func Lines(file io.ReaderAt, piece wire.Piece, limit int, visit Visit) error {
	end := piece.Offset + piece.Length
	// Starting a byte early makes the first line found, whole or not, another piece's.
	s := scanner{file: file, size: piece.FileSize, offset: max(piece.Offset-1, 0), end: end, limit: limit}
	s.buffer = make([]byte, min(readSize, piece.Length+4<<10))
	if piece.Offset > 0 {
		if _, err := s.line(false); err != nil {
			return err
		}
	}
	for s.offset < end {
		start := s.offset
		line, err := s.line(true)
		if err != nil {
			return err
		}
		if start == 0 {
			if line = bytes.TrimPrefix(line, byteOrderMark); len(line) == 0 && s.offset == int64(len(byteOrderMark)) {
				return nil // an empty file, as Notepad saves it
			}
		}
		if err := visit(line, start); err != nil {
			return err
		}
	}
	return nil
}

type scanner struct {
	file      io.ReaderAt
	size, end int64
	limit     int
	buffer    []byte
	window    []byte // loaded and not yet consumed
	offset    int64  // of the window
	hasCR     bool   // else the search for LF alone, which is vectorised, is enough
}

// line consumes a line. One that is not kept may be of any length, and is
// followed no further than the end of the piece.
func (s *scanner) line(keep bool) ([]byte, error) {
	for {
		length, ending := s.findEnd()
		if length > s.limit && keep {
			return nil, wire.Errorf(wire.ErrInvalid, "the line at byte %d is longer than the record limit of %s",
				s.offset, humanize.IBytes(uint64(s.limit)))
		}
		atEOF := s.offset+int64(len(s.window)) == s.size
		mayBeHalfOfCRLF := ending == 1 && length+1 == len(s.window) && s.window[length] == '\r'
		if atEOF || ending > 0 && !mayBeHalfOfCRLF {
			line := s.window[:length]
			s.consume(length + ending)
			return line, nil
		}
		if !keep {
			if s.consume(length); s.offset >= s.end {
				return nil, nil
			}
		}
		if err := s.load(); err != nil {
			return nil, err
		}
	}
}

// findEnd returns the length of the window's first line and of its ending, if it has one.
func (s *scanner) findEnd() (length, ending int) {
	if !s.hasCR {
		if length = bytes.IndexByte(s.window, '\n'); length >= 0 {
			return length, 1
		}
		return len(s.window), 0
	}
	for i, b := range s.window {
		if b == '\r' && i+1 < len(s.window) && s.window[i+1] == '\n' {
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
		s.buffer = make([]byte, min(2*len(s.buffer), s.limit+2))
	}
	kept := copy(s.buffer, s.window)
	s.window = s.buffer[:min(int64(len(s.buffer)), s.size-s.offset)]
	err := readFull(s.file, s.window[kept:], s.offset+int64(kept))
	s.hasCR = bytes.IndexByte(s.window, '\r') >= 0
	return err
}

func readFull(file io.ReaderAt, into []byte, offset int64) error {
	n, err := file.ReadAt(into, offset)
	switch {
	case n == len(into):
		return nil
	case errors.Is(err, io.EOF):
		return wire.Errorf(wire.ErrInvalid, "the file shrank while the job ran")
	}
	return err
}

package records

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"unicode/utf8"

	"mrw/wire"
)

// Input is a piece of an open file.
type Input struct {
	wire.Piece
	Data  io.ReaderAt
	Limit int // on the size of a record
	Text
	// Sampling asks only for some typical records. Any piece of a file that has to
	// be decoded then gives the first few.
	Sampling bool
	Heap     int64 // of the task, which bounds a decoder's window
	ReadSize int64 // if it is set, in place of the usual
}

func (in Input) readSize() int64 { return cmp.Or(in.ReadSize, readSize) }

// Text says how a file of text is read.
type Text struct {
	Encoding string // if it is empty, bytes pass through, and a file with NULs is refused
	KeepCR   bool   // a lone CR is data in a file whose lines end at LF
	// Delimiter, if it is set, ends the records of [Lines] in place of all line ends.
	Delimiter string
}

// ErrWrongGuess says that a piece does not end where the next one starts reading. What
// the two have yielded is void, as are the next one's errors.
var ErrWrongGuess = wire.Errorf(wire.ErrInvalid, "the file was cut at a wrong guess of where a record starts")

const decodedSampleBytes = 64 << 10

// span is a stream of a file's content, of which the records that start before end are wanted.
type span struct {
	io.Reader
	offset, end int64
	decoded     bool   // the file is decompressed or converted, so the span starts at its beginning
	head        []byte // the first bytes of a file of text, decompressed
	charset     charset
	ahead       *readAhead // if the file is compressed

	// A span of some blocks of a compressed file learns its end when its reader ends, and then goes
	// on with the rest of the file. Its offsets are made up unless it is the first.
	ofBlocks bool
	rest     func() io.Reader // nil if there is no more
}

// close returns once nothing reads the file any more.
func (s *span) close() {
	if s.ahead != nil {
		s.ahead.stop()
	}
}

// fill is [io.ReadFull], but it returns the reader's own errors as they are, [io.EOF] too.
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}

// open returns the content from start on or, if the file has to be decoded, from its
// beginning. The span has no reader if there is nothing in it for this piece. Its caller
// must close it, unless that reads no more than [readAheadAfter] bytes.
func (in Input) open(start int64, isText bool) (s span, err error) {
	compression, isCompressed := compressionOf(in.File)
	s = span{Reader: in.Stored(start), offset: start, end: in.Offset + in.Length}
	if in.FileSize == 0 {
		return s, nil
	}
	if isText && !isCompressed {
		if s.head, err = in.bytesAt(0, headSize); err != nil {
			return span{}, err
		} else if err := s.examine(in.File, in.Text); err != nil {
			return span{}, err
		}
	}
	if !isCompressed && s.charset.byStream == nil {
		return s, nil
	}

	s.Reader, s.offset, s.end, s.decoded = in.Stored(0), 0, math.MaxInt64, true
	if in.Sampling {
		s.end = decodedSampleBytes
	} else if in.Offset > 0 {
		return span{}, nil
	}
	if isCompressed {
		s.ahead = &readAhead{source: compression.decompress(in.Stored, in.Heap)}
		s.Reader = s.ahead
	}
	if isCompressed && isText {
		if s.head, err = s.read(headSize); err == nil {
			err = s.examine("", in.Text)
		}
		s.Reader = io.MultiReader(bytes.NewReader(s.head), s.Reader)
	}
	s.Reader = s.charset.stream(s.Reader)
	return s, err
}

// openAnywhere opens a piece of text that may start within a line. Unless it is the
// first, the span starts early, and at least its first line is another piece's.
func (in Input) openAnywhere() (span, error) {
	isWhole := in.Offset == 0 && in.Length >= in.FileSize
	if c, _ := compressionOf(in.File); c.splittable != nil && !isWhole && !in.Sampling && !overlapsItself(in.Delimiter) {
		return in.openBlocks(c)
	} else if in.Delimiter == "" {
		return in.open(max(in.Offset-1, 0), true)
	}
	start, err := in.searchStart()
	if err != nil {
		return span{}, err
	}
	return in.open(start, true)
}

// openHead returns a span from the beginning of the piece's file of text.
func (in Input) openHead() (span, error) {
	in.Offset, in.Sampling = 0, false
	return in.open(0, true)
}

// examine refuses a head that is not text, and finds its charset.
func (s *span) examine(file wire.Path, text Text) (err error) {
	if err = checkText(file, s.head, text); err == nil {
		s.charset, err = charsetOf(text.Encoding, s.head)
	}
	if c := &s.charset; c.byRecord != nil && utf8.RuneCountInString(text.Delimiter) < len(text.Delimiter) { // which the file spells otherwise
		c.byRecord, c.byStream = nil, c.byRecord
	}
	return err
}

// read returns the next n bytes, or all that are left.
func (s span) read(n int) ([]byte, error) { return io.ReadAll(io.LimitReader(s, int64(n))) }

// Head returns up to n bytes from the beginning of the piece's file of text.
func (in Input) Head(n int) ([]byte, error) {
	s, err := in.openHead()
	if err != nil {
		return nil, err
	}
	defer s.close()
	head, err := s.read(n)
	return bytes.TrimPrefix(head, byteOrderMark), err
}

// NeedsDecoding reports whether the offsets of the records in a file of text are not those of its bytes.
func (in Input) NeedsDecoding() (bool, error) {
	in.Offset, in.Sampling = 1, false
	s, err := in.open(0, true)
	return s.Reader == nil, err
}

// CanCut reports whether [Lines], and a table with a free format, share out a file of text among
// pieces that start and end at any byte. If not, the file should be one piece.
func (in Input) CanCut() (bool, error) {
	if c, isCompressed := compressionOf(in.File); isCompressed {
		if c.splittable == nil || overlapsItself(in.Delimiter) { // a block does not show which matches are true
			return false, nil
		} else if has, err := c.splittable.hasBlocks(in); !has || err != nil {
			return false, err
		}
	}
	s, err := in.openHead()
	return err == nil && s.charset.byStream == nil, err
}

// bytesAt returns n bytes of the file as it is stored, or all that are left.
func (in Input) bytesAt(offset, n int64) ([]byte, error) {
	data := make([]byte, max(min(n, in.FileSize-offset), 0))
	_, err := io.ReadFull(in.Stored(offset), data)
	return data, err
}

// Stored reads the file as it is stored, from an offset to its end.
func (in Input) Stored(offset int64) io.Reader { return &sequential{in.Data, offset, in.FileSize} }

// sequential reads a file whose size is known, and so notices if it has shrunk.
type sequential struct {
	file         io.ReaderAt
	offset, size int64
}

func (r *sequential) Read(p []byte) (int, error) {
	if r.offset >= r.size {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), r.size-r.offset)]
	n, err := r.file.ReadAt(p, r.offset)
	r.offset += int64(n)
	switch {
	case n == len(p):
		return n, nil
	case errors.Is(err, io.EOF):
		return n, wire.Errorf(wire.ErrInvalid, "the file shrank while the job ran")
	}
	return n, err
}

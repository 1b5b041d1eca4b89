package records

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"mrw/wire"

	"github.com/dustin/go-humanize"
)

// The pairs that one step keeps for another are stored so that a reader can start at any byte, and
// so that the files of subtasks can be joined:
//
//	record = body end | 0x01 escaped(body) end
//	body   = uvarint(2 * keySize) key value
//
// The second form is for a body that holds the byte end. In it, each end and each escape
// is written as escape and then the byte plus 2. Such files last only as long as their job.
const (
	pairEnd       = 0xf5 // which UTF-8 never has
	pairEscape    = 0xf6
	pairIsEscaped = 0x01
)

// ErrDamagedPairs is for bytes that [AppendPair] cannot have written.
var ErrDamagedPairs = wire.Errorf(wire.ErrCorrupt, "the data of an earlier step is damaged")

// AppendPair appends the record of a pair.
func AppendPair(dst, key, value []byte) []byte {
	start := len(dst)
	dst = append(append(binary.AppendUvarint(dst, 2*uint64(len(key))), key...), value...)
	if bytes.IndexByte(dst[start:], pairEnd) < 0 {
		return append(dst, pairEnd)
	}
	end := len(dst)
	dst = append(dst, pairIsEscaped)
	for _, b := range dst[start:end] {
		if b == pairEnd || b == pairEscape {
			dst, b = append(dst, pairEscape), b+2
		}
		dst = append(dst, b)
	}
	return append(append(dst[:start], dst[end:]...), pairEnd)
}

// PairReader reads a file of pairs from any offset.
type PairReader struct {
	// The current pair, which is valid until the next call, and where its record starts.
	Key, Value []byte
	Offset     int64

	in        Input
	end       int64  // past it, little is read at a time
	loaded    []byte // some of the file
	loadedAt  int64
	next      int // the index in loaded of the next record
	unescaped []byte
}

// NewPairReader returns a reader of the piece's file, with no current pair.
func NewPairReader(in Input) *PairReader { return &PairReader{in: in} }

// Pairs visits the pairs of a piece.
func Pairs(in Input, visit func(pair *PairReader) error) error {
	r, end := NewPairReader(in), in.Offset+in.Length
	err := r.seek(in.Offset, end)
	for err == nil && r.position() < end {
		if err = r.read(); err == nil {
			err = visit(r)
		}
	}
	return err
}

func (r *PairReader) position() int64 { return r.loadedAt + int64(r.next) }

// AtEnd reports whether the reader has gone past the last pair.
func (r *PairReader) AtEnd() bool { return r.Offset == r.in.FileSize }

// Next moves to the next pair, or to the end.
func (r *PairReader) Next() error {
	if r.Offset = r.position(); r.AtEnd() {
		return nil
	}
	return r.read()
}

// SeekOffset moves back to a pair that was current before.
func (r *PairReader) SeekOffset(offset int64) error {
	r.jump(offset)
	return r.Next()
}

// SeekKey moves to the first pair whose key is at least key, in a file that is sorted.
func (r *PairReader) SeekKey(key []byte) error {
	low, high := int64(0), r.in.FileSize // all pairs that start before low are less
	for high-low > minReadSize {
		middle := low + (high-low)/2
		if err := r.seek(middle, middle); err != nil {
			return err
		} else if err := r.Next(); err != nil {
			return err
		} else if !r.AtEnd() && bytes.Compare(r.Key, key) < 0 {
			low = r.position()
		} else {
			high = middle
		}
	}
	r.end = r.in.FileSize
	if err := r.SeekOffset(low); err != nil {
		return err
	}
	return r.AdvanceTo(key)
}

// AdvanceTo is [PairReader.SeekKey] for a key that is likely to be a little way ahead.
func (r *PairReader) AdvanceTo(key []byte) (err error) {
	for err == nil && !r.AtEnd() && bytes.Compare(r.Key, key) < 0 {
		err = r.Next()
	}
	return err
}

func (r *PairReader) jump(offset int64) {
	if offset < r.loadedAt || offset > r.loadedAt+int64(len(r.loaded)) {
		r.loaded, r.loadedAt = r.loaded[:0], offset
	}
	r.next = int(offset - r.loadedAt)
}

// seek has the next record be the first that starts at offset or later. End is how far the reader is expected to go.
func (r *PairReader) seek(offset, end int64) (err error) {
	r.end = end
	if r.jump(max(offset-1, 0)); offset > 0 {
		_, err = r.record()
	}
	return err
}

func (r *PairReader) read() error {
	r.Offset = r.position()
	body, err := r.record()
	if err != nil {
		return err
	} else if len(body) > 0 && body[0] == pairIsEscaped {
		body = r.unescape(body[1:])
	}
	doubled, start := binary.Uvarint(body)
	if start <= 0 || doubled/2 > uint64(len(body)-start) {
		return ErrDamagedPairs
	}
	r.Key, r.Value = body[start:][:doubled/2], body[start:][doubled/2:]
	return nil
}

func (r *PairReader) unescape(escaped []byte) []byte {
	for r.unescaped = r.unescaped[:0]; ; {
		i := bytes.IndexByte(escaped, pairEscape)
		if i < 0 || i+1 == len(escaped) {
			r.unescaped = append(r.unescaped, escaped...)
			return r.unescaped
		}
		r.unescaped, escaped = append(append(r.unescaped, escaped[:i]...), escaped[i+1]-2), escaped[i+2:]
	}
}

// record consumes all up to the next end.
func (r *PairReader) record() ([]byte, error) {
	for {
		rest := r.loaded[r.next:]
		if length := bytes.IndexByte(rest, pairEnd); length >= 0 {
			r.next += length + 1
			return rest[:length], nil
		} else if err := r.load(); err != nil {
			return nil, err
		}
	}
}

func (r *PairReader) load() error {
	kept, start := r.loaded[r.next:], r.position()
	from := start + int64(len(kept))
	if from >= r.in.FileSize {
		return ErrDamagedPairs
	} else if len(kept) > 2*(r.in.Limit+binary.MaxVarintLen32) { // every byte may be escaped
		return fmt.Errorf("the record at byte %d is %w of %s", start, ErrTooLong, humanize.IBytes(uint64(r.in.Limit)))
	}
	more := min(max(min(r.end-from, r.in.readSize()), int64(len(kept)), minReadSize), r.in.FileSize-from)
	r.loaded = slices.Grow(append(r.loaded[:0], kept...), int(more))[:len(kept)+int(more)]
	r.loadedAt, r.next = start, 0
	_, err := fill(r.in.Stored(from), r.loaded[len(kept):])
	return err
}

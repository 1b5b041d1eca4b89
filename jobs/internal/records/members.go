package records

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// concatenation reads what next returns, one reader after another, until next returns [io.EOF].
type concatenation struct {
	next    func() (io.Reader, error)
	current io.Reader
}

func (c *concatenation) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if c.current == nil {
			next, err := c.next()
			if err != nil {
				return 0, err
			}
			c.current = next
		}
		if n, err = c.current.Read(p); err == io.EOF { // a wrapped EOF is a file cut short
			c.current, err = nil, nil
		}
	}
	return n, err
}

// members reads a file as a series of what gzip calls members, xz streams, and zstd and lz4 frames.
// The reader from open must consume one of them exactly. After each, skip consumes any padding.
func members(file *compressedFile, skip func(*bufio.Reader) error, open func() (io.Reader, error)) io.Reader {
	first := true
	return &concatenation{next: func() (io.Reader, error) {
		if err := file.checkStop(0); err != nil {
			return nil, err
		}
		if !first && skip != nil {
			if err := skip(file.Reader); err != nil {
				return nil, err
			}
		}
		first = false
		if _, err := file.Peek(1); err != nil {
			return nil, err
		}
		member, err := open()
		return member, noEOF(err)
	}}
}

// skipZeros returns their count, and [io.EOF] if they end the file.
func skipZeros(r *bufio.Reader) (count int64, err error) {
	for ; ; count++ {
		if b, err := r.ReadByte(); err != nil {
			return count, err
		} else if b != 0 {
			return count, r.UnreadByte()
		}
	}
}

// skipFinalZeros allows the padding of tapes and dd. Zeros between members are what a crash leaves of a lost one.
func skipFinalZeros(r *bufio.Reader) error {
	count, err := skipZeros(r)
	if count > 0 && err == nil {
		return errors.New("zeros are followed by more data")
	}
	return err
}

// onlyFinalZeros is for where no other member can follow.
func onlyFinalZeros(r *bufio.Reader) error {
	_, err := skipZeros(r)
	if err == nil {
		return errors.New("there is more data after its end")
	}
	return err
}

// noEOF is for the places at which a file may not end.
func noEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// peek returns bytes that must be there.
func peek(r *bufio.Reader, size int) ([]byte, error) {
	data, err := r.Peek(size)
	return data, noEOF(err)
}

// exactly reads bytes that must be there.
func exactly(r io.Reader, size int64) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if size == 0 {
			return 0, io.EOF
		}
		n, err := r.Read(p[:min(int64(len(p)), size)])
		size -= int64(n)
		return n, noEOF(err)
	})
}

// block is a unit of compressed data whose header gives its length, so that it can be passed without decoding.
type block struct {
	stored  int64 // with the header
	content int64 // at most; only for formats with a window
	last    bool
}

// peekBlock describes the next block, and consumes nothing.
type peekBlock func(*bufio.Reader) (block, error)

// blocks reads blocks as they are stored, to the end of the last. It keeps a decoder within one member.
func blocks(r *bufio.Reader, next peekBlock) io.Reader {
	var current block
	return &concatenation{next: func() (_ io.Reader, err error) {
		if current.last {
			return nil, io.EOF
		}
		current, err = next(r)
		return exactly(r, current.stored), err
	}}
}

// skippableMagic follows a byte from 0x50 to 0x5f. Both zstd and lz4 have such frames:
//
//	frame = magic:4 size:u32 anything
const skippableMagic = "\x2a\x4d\x18"

func isSkippable(head []byte) bool {
	return len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == skippableMagic
}

// skipFrame consumes a skippable frame, and returns its empty content.
func skipFrame(r *bufio.Reader) (io.Reader, error) {
	head, err := peek(r, 8)
	if err == nil {
		_, err = r.Discard(8 + int(binary.LittleEndian.Uint32(head[4:])))
	}
	return bytes.NewReader(nil), err
}

package shuffle

import (
	"encoding/binary"
	"io"

	"github.com/pierrec/lz4/v4"

	"mrw/wire"
)

// A reducer sends a request. For each of its maps in turn, the server answers
// with an offer and then the segment's bytes:
//
//	answer = (offer chunk...)...
//	chunk  = size:u32 payload
//
// A chunk stands for chunkSize bytes, or the rest of the segment. Its payload is
// those bytes if size is their number, and an lz4 block of them if it is less.
// The blocks' own checksums travel inside, so they cover the whole way.
type (
	request struct {
		Maps        []wire.AttemptID
		Partition   int
		Compression wire.Compression
	}
	offer struct {
		Wait         bool        `codec:",omitempty"` // the server is busy, and the real offer follows
		Err          *wire.Error `codec:",omitempty"`
		Length       int64
		LargestBlock int
	}
)

const (
	chunkHeaderSize = 4
	chunkSize       = 256 << 10
)

// chunker turns bytes into chunks and back.
type chunker struct {
	plain, packed [chunkHeaderSize + chunkSize]byte
	compressor    lz4.Compressor
}

// payload is where the caller puts the bytes of the next chunk.
func (c *chunker) payload(size int) []byte { return c.plain[chunkHeaderSize:][:size] }

// encode returns the chunk for payload(size).
func (c *chunker) encode(size int, compress bool) []byte {
	chunk := c.plain[:chunkHeaderSize+size]
	if compress {
		if n, err := c.compressor.CompressBlock(c.payload(size), c.packed[chunkHeaderSize:][:size-1]); err == nil && n > 0 {
			chunk = c.packed[:chunkHeaderSize+n]
		}
	}
	binary.LittleEndian.PutUint32(chunk, uint32(len(chunk)-chunkHeaderSize))
	return chunk
}

// decode reads the chunk that stands for dst, and returns its size on the wire.
func (c *chunker) decode(r io.Reader, dst []byte) (int, error) {
	if _, err := io.ReadFull(r, c.packed[:chunkHeaderSize]); err != nil {
		return 0, err
	}
	size := int64(binary.LittleEndian.Uint32(c.packed[:]))
	if size == int64(len(dst)) {
		return io.ReadFull(r, dst)
	}
	if size < int64(len(dst)) {
		if _, err := io.ReadFull(r, c.packed[:size]); err != nil {
			return 0, err
		}
		if n, err := lz4.UncompressBlock(c.packed[:size], dst); err == nil && n == len(dst) {
			return int(size), nil
		}
	}
	return 0, wire.Errorf(wire.ErrCorrupt, "a chunk does not unpack to its size")
}

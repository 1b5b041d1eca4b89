package shuffle

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"

	"github.com/pierrec/lz4/v4"

	"mrw/wire"
)

// A reducer sends a request, and gets turns until one says that it is its own. Then for each of its maps:
//
//	answer = length:u64 largestBlock:u32 chunk... | refused:u64 0:u32 error
//	chunk  = size:u32 payload
//
// The request, the turns and an error are frames of package wire. The rest is little-endian.
// A chunk stands for chunkSize bytes, or the rest of the segment. Its payload is
// those bytes if size is their number, and an lz4 block of them if it is less.
// The blocks' own checksums travel inside, so they cover the whole way.
type (
	request struct {
		Maps        wire.MapOutputs
		Partition   int
		Compression wire.Compression
	}
	turn struct{ Yours bool }
)

const (
	offerSize = 12
	refused   = -1
)

func appendOffer(dst []byte, e extent) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(dst, uint64(e.Length)), uint32(e.LargestBlock))
}

func readOffer(r *bufio.Reader) (extent, error) {
	offer, err := r.Peek(offerSize)
	if err != nil {
		return extent{}, err
	}
	_, err = r.Discard(offerSize)
	return extent{Length: int64(binary.LittleEndian.Uint64(offer)), LargestBlock: int(binary.LittleEndian.Uint32(offer[8:]) & math.MaxInt32)}, err
}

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

package shuffle

import (
	"cmp"
	"encoding/binary"
	"io"
	"net/http"
	"time"

	"github.com/pierrec/lz4/v4"
)

// The content coding lz4 is one frame of that format, whose blocks are each compressed or stored. So the
// choice can change within a response, which the library's own writer does not allow.
//
//	frame = header block... 0:u32
//	block = size:u32 payload
const (
	lz4Coding      = "lz4"
	lz4FrameHeader = "\x04\x22\x4d\x18\x60\x50\xfb" // independent blocks of up to chunkSize bytes, with no checksums
	lz4SizeBytes   = 4
	lz4Stored      = 1 << 31 // in a block's size
	chunkSize      = 256 << 10
)

// sender buffers the body of a response, and writes it a chunk at a time. Its first error sticks.
type sender struct {
	out    io.Writer
	coded  bool              // the body has the content coding lz4
	tuner  *compressionTuner // chooses which chunks to compress; if it is nil, all are
	filled int
	err    error

	plain, packed [lz4SizeBytes + chunkSize]byte
	compressor    lz4.Compressor
}

func (s *sender) start(out io.Writer, coded bool, tuner *compressionTuner) {
	s.out, s.coded, s.tuner, s.filled, s.err = out, coded, tuner, 0, nil
	if coded {
		_, s.err = io.WriteString(out, lz4FrameHeader)
	}
}

// room returns the free part of the chunk, which has at least the bytes asked for.
func (s *sender) room(least int) []byte {
	if chunkSize-s.filled < least {
		s.flush()
	}
	return s.plain[lz4SizeBytes+s.filled:]
}

// copyFrom sends length bytes.
func (s *sender) copyFrom(from io.Reader, length int64) {
	for length > 0 && s.err == nil {
		room := s.room(1)
		n, err := io.ReadFull(from, room[:min(int64(len(room)), length)])
		s.filled, length, s.err = s.filled+n, length-int64(n), cmp.Or(s.err, err)
	}
}

func (s *sender) flush() {
	size, start := s.filled, time.Now()
	chunk, blockSize := s.plain[:lz4SizeBytes+size], uint32(size)|lz4Stored
	if s.filled = 0; s.err != nil || size == 0 {
		return
	} else if !s.coded {
		_, s.err = s.out.Write(chunk[lz4SizeBytes:])
		return
	}
	compress := s.tuner == nil || s.tuner.compressing()
	if compress {
		if n, err := s.compressor.CompressBlock(chunk[lz4SizeBytes:], s.packed[lz4SizeBytes:][:size-1]); err == nil && n > 0 {
			chunk, blockSize = s.packed[:lz4SizeBytes+n], uint32(n)
		}
	}
	binary.LittleEndian.PutUint32(chunk, blockSize)
	_, s.err = s.out.Write(chunk)
	if s.tuner != nil {
		s.tuner.observe(compress, size, time.Since(start))
	}
}

// finish ends the body or, after an error, breaks it off. The reducer then reports what it could not get.
func (s *sender) finish() {
	if s.flush(); s.err == nil && s.coded {
		_, s.err = s.out.Write(make([]byte, lz4SizeBytes))
	}
	if s.err != nil {
		panic(http.ErrAbortHandler)
	}
}

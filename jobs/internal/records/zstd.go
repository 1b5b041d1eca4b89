package records

import (
	"bufio"
	"bytes"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"
)

// frame = magic:4 flags:1 [window:1] [dictionary] [contentSize] block... [checksum:4]
// block = header:u24 data; from its lowest bit, the header is last:1 type:2 size:21
//
// A frame of a single segment has no window byte, and its window is its content.
const (
	zstdMagic        = "\x28\xb5\x2f\xfd"
	zstdWindowOffset = 5
)

func readZstd(file *compressedFile) io.Reader {
	// With a concurrency of one there is no goroutine to close. These options are valid.
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(file.maxWindow)))
	return members(file, skipFinalZeros, func() (io.Reader, error) {
		head, _ := file.Peek(zstd.HeaderMaxSize) // Decode says if it is too short
		if isSkippable(head) {
			return skipFrame(file.Reader)
		}
		var header zstd.Header
		if err := header.Decode(head); err != nil {
			return nil, err
		}
		head = bytes.Clone(head[:header.HeaderSize])
		if err := fitZstdWindow(file, header, head); err != nil {
			return nil, err
		}
		_, _ = file.Discard(len(head)) // which are in the buffer
		frame := []io.Reader{bytes.NewReader(head), blocks(file.Reader, peekZstdBlock)}
		if header.HasCheckSum {
			frame = append(frame, exactly(file, 4))
		}
		return decoder, decoder.Reset(io.MultiReader(frame...))
	})
}

// fitZstdWindow lowers the window in head to what the frame needs.
func fitZstdWindow(file *compressedFile, header zstd.Header, head []byte) (err error) {
	content := int64(min(header.FrameContentSize, math.MaxInt64))
	if header.SingleSegment {
		return file.makeRoom(content)
	}
	needed := int64(header.WindowSize)
	if header.HasFCS {
		needed = min(needed, max(content, minWindow))
	} else if needed, err = file.neededWindow(needed, len(head), peekZstdBlock); err != nil {
		return err
	}
	var code byte
	for zstdWindow(code) < needed {
		code++
	}
	head[zstdWindowOffset] = code
	return file.makeRoom(zstdWindow(code))
}

// zstdWindow decodes a window byte, which is exponent:5 eighths:3.
func zstdWindow(code byte) int64 { return (8 + int64(code&7)) << (7 + code>>3) }

func peekZstdBlock(r *bufio.Reader) (block, error) {
	head, err := peek(r, 3)
	if err != nil {
		return block{}, err
	}
	const raw, repeatedByte = 0, 1
	header := int64(head[0]) | int64(head[1])<<8 | int64(head[2])<<16
	size, last := header>>3, header&1 == 1
	switch header >> 1 & 3 {
	case raw:
		return block{3 + size, size, last}, nil
	case repeatedByte:
		return block{3 + 1, size, last}, nil
	}
	return block{3 + size, minWindow, last}, nil
}

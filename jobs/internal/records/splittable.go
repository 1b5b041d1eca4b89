package records

import (
	"bytes"
	"errors"
	"io"
	"math"
)

// splittable is a compression whose files are made of blocks that can be decoded on their own: bzip2's
// blocks, BGZF's members or zstd's frames. A block is found by the magic number in its header.
//
// A piece decodes from the first magic number in it up to the first one after it. Data can look like such a number, so
// the piece checks that a block really starts at the second. The first piece starts at a block, and
// one that starts at a block and passes its check proves that the next does too.
//
// As in Hadoop, a piece leaves its first line to the one before, even if that line starts with
// its first block. So it need not decode the block before to know where the last line ended.
type splittable struct {
	// hasBlocks reports whether a file is worth cutting. Pieces are read correctly even if it is not.
	hasBlocks func(Input) (bool, error)
	// index returns where the first magic number in data is, or noBlock. It judges each by at most maxHeaderSize bytes.
	index func(data []byte) bitOffset
	// reader decodes a file from its start to its stop.
	reader func(*compressedFile) io.Reader
	// lacksUTF16Mark, if it is set, may tell from a file's first maxHeaderSize bytes what would take long to decode.
	lacksUTF16Mark func(stored []byte) bool
}

// bitOffset is a position in a compressed file. The highest bit of a byte comes first.
type bitOffset int64

const noBlock bitOffset = math.MaxInt64

func bitsIn(size int64) bitOffset { return bitOffset(size) * 8 }

const maxHeaderSize = 32

// openBlocks is [Input.openAnywhere] for a part of a splittable file.
func (in Input) openBlocks(c compression) (s span, err error) {
	start, end := bitOffset(0), in.Offset+in.Length
	if in.Offset > 0 {
		start, err = c.splittable.find(in, in.Offset, end)
	}
	if err != nil || start == noBlock || in.Length == 0 {
		return span{}, err
	}
	if s, err = c.splittable.examine(in); err != nil {
		return span{}, err
	} else if s.charset.byStream != nil {
		return in.open(0, true)
	}
	stop, err := c.splittable.find(in, end, in.FileSize)
	if err != nil {
		return span{}, err
	}
	s.ahead = &readAhead{source: c.decompressBlocks(in, start, stop)}
	s.Reader, s.offset, s.end, s.ofBlocks = s.ahead, max(in.Offset-1, 0), math.MaxInt64, true
	if stop != noBlock {
		s.rest = func() io.Reader { return c.decompressBlocks(in, stop, noBlock) }
	}
	return s, nil
}

func (c compression) decompressBlocks(in Input, start, stop bitOffset) io.Reader {
	file := newCompressedFile(in.Stored, start, stop, in.Heap)
	return &decompressor{name: c.name, file: file, content: c.splittable.reader(file)}
}

// examine returns a span with only a charset and, if the piece needs it, the file's head.
// It is enough that the first piece refuses a file that is not text.
func (f *splittable) examine(in Input) (span, error) {
	if f.lacksUTF16Mark != nil && in.Offset > 0 && in.Text == (Text{}) {
		if stored, err := in.bytesAt(0, maxHeaderSize); err != nil || f.lacksUTF16Mark(stored) {
			return span{}, err
		}
	}
	s, err := in.openHead()
	return span{head: s.head, charset: s.charset}, err
}

// find returns the first magic number that starts in a range of bytes, or noBlock.
func (f *splittable) find(in Input, from, to int64) (bitOffset, error) {
	file := newCompressedFile(in.Stored, bitsIn(from), noBlock, in.Heap)
	for to = min(to, in.FileSize); from < to; from = file.offset() {
		data, err := file.Peek(int(min(int64(file.Size()), to-from+maxHeaderSize)))
		searched := len(data)
		if err == nil {
			searched -= maxHeaderSize // a header there may be incomplete
		} else if !errors.Is(err, io.EOF) {
			return 0, err
		}
		if at := f.index(data); at < bitsIn(min(int64(searched), to-from)) {
			return bitsIn(from) + at, nil
		}
		_, _ = file.Discard(searched) // which are in the buffer
	}
	return noBlock, nil
}

// indexHeader is the index of a format whose magic numbers start on a byte.
func indexHeader(data []byte, magic string, isHeader func([]byte) bool) bitOffset {
	for at := 0; ; at++ {
		skipped := bytes.Index(data[at:], []byte(magic))
		if skipped < 0 {
			return noBlock
		} else if at += skipped; isHeader(data[at:]) {
			return bitsIn(int64(at))
		}
	}
}

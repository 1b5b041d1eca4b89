package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"
)

// HadoopBlocks decodes the framing of Hadoop's SnappyCodec and Lz4Codec, which has no magic number and no checksum:
//
//	stream = block...
//	block  = contentSize:u32 chunk...   as many chunks as hold that content
//	chunk  = storedSize:u32 data        a raw block of snappy or lz4
//
// The sizes are big-endian.
type HadoopBlocks struct {
	IsLZ4    bool // or else snappy
	MaxChunk int  // bounds the size of a chunk, as it is stored and as it is decoded

	source          io.Reader
	missing         int64 // of the current block's content
	wasEmpty        bool  // the current block
	size            [4]byte
	stored, content []byte
	unread          []byte
}

// Reset starts a stream.
func (h *HadoopBlocks) Reset(source io.Reader) {
	h.source, h.missing, h.wasEmpty, h.unread = source, 0, false, nil
}

func (h *HadoopBlocks) Read(p []byte) (n int, err error) {
	for len(h.unread) == 0 && err == nil {
		if h.missing == 0 {
			err = h.startBlock()
		} else {
			err = noEOF(h.readChunk())
		}
	}
	n = copy(p, h.unread)
	h.unread = h.unread[n:]
	return n, err
}

// startBlock allows an empty block, with which Hadoop ends some streams. A run of them is what a crash leaves of lost data.
func (h *HadoopBlocks) startBlock() (err error) {
	if h.missing, err = h.readSize(); err == nil && h.missing == 0 && h.wasEmpty {
		return errors.New("there are zeros in place of a block")
	}
	h.wasEmpty = h.missing == 0
	return err
}

func (h *HadoopBlocks) readSize() (int64, error) {
	if _, err := io.ReadFull(h.source, h.size[:]); err != nil {
		return 0, err
	}
	return int64(binary.BigEndian.Uint32(h.size[:])), nil
}

func (h *HadoopBlocks) readChunk() error {
	size, err := h.readSize()
	if err != nil {
		return err
	} else if size > int64(h.MaxChunk) {
		return h.tooLarge(size)
	}
	h.stored = resized(h.stored, int(size))
	if _, err := io.ReadFull(h.source, h.stored); err != nil {
		return err
	}
	decode := h.decodeSnappy
	if h.IsLZ4 {
		decode = h.decodeLZ4
	}
	content, err := decode()
	if err != nil {
		return err
	} else if len(content) == 0 || int64(len(content)) > h.missing {
		return errors.New("the chunks of a block do not add up to its size")
	}
	h.unread, h.missing = content, h.missing-int64(len(content))
	return nil
}

func (h *HadoopBlocks) decodeSnappy() ([]byte, error) {
	size, err := s2.DecodedLen(h.stored)
	if err != nil {
		return nil, err
	} else if size > h.MaxChunk {
		return nil, h.tooLarge(int64(size))
	}
	h.content = resized(h.content, size)
	return s2.Decode(h.content, h.stored)
}

// hadoopChunkSize is the most that Hadoop puts in a chunk, and takes from one, unless it is configured otherwise.
const hadoopChunkSize = 256 << 10

// decodeLZ4 tries ever larger buffers, as a chunk of lz4 does not give the size of its content.
func (h *HadoopBlocks) decodeLZ4() ([]byte, error) {
	const bestRatio = 255
	most := int(min(h.missing, int64(h.MaxChunk), bestRatio*int64(len(h.stored))))
	for size := max(cap(h.content), hadoopChunkSize); ; size *= 4 {
		h.content = resized(h.content, min(size, most))
		if n, err := lz4.UncompressBlock(h.stored, h.content); err == nil {
			return h.content[:n], nil
		} else if size >= most {
			return nil, err
		}
	}
}

func (h *HadoopBlocks) tooLarge(size int64) error {
	return fmt.Errorf("a chunk has %s, and there is room for %s", humanize.IBytes(uint64(size)), humanize.IBytes(uint64(h.MaxChunk)))
}

func resized(buffer []byte, size int) []byte { return slices.Grow(buffer[:0], size)[:size] }

func readHadoopBlocks(file *compressedFile, isLZ4 bool) io.Reader {
	blocks := &HadoopBlocks{IsLZ4: isLZ4, MaxChunk: int(min(file.maxWindow/4, 256<<20))}
	blocks.Reset(file)
	return readerFunc(func(p []byte) (int, error) {
		n, err := blocks.Read(p)
		if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
			err = fmt.Errorf("read in Hadoop's framing up to byte %d: %w", file.offset(), err)
		}
		return n, err
	})
}

// snappyMagic starts snappy's own framing. As the size of one of Hadoop's blocks, it would be negative.
const snappyMagic = "\xff\x06\x00\x00sNaPpY"

func readSnappy(file *compressedFile) io.Reader {
	if head, _ := file.Peek(len(snappyMagic)); bytes.Equal(head, []byte(snappyMagic)) {
		return s2.NewReader(file, s2.ReaderMaxBlockSize(64<<10))
	}
	return readHadoopBlocks(file, false)
}

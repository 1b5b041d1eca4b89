package records

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/pierrec/lz4/v4"
)

// frame  = magic:4 flags:1 blockSize:1 [contentSize:8] [dictionary:4] checksum:1 block... 0:u32 [checksum:4]
// block  = size:u32 data [checksum:4]; the size's top bit marks data that is not compressed
// legacy = magic:4 (size:u32 data)...
const (
	lz4Magic       = "\x04\x22\x4d\x18"
	lz4LegacyMagic = "\x02\x21\x4c\x18"

	lz4HasDictionary      = 1 << 0
	lz4HasContentChecksum = 1 << 2
	lz4HasContentSize     = 1 << 3
	lz4HasBlockChecksums  = 1 << 4
)

// readLZ4 gives the decoder one frame at a time, as it cannot find the end of a legacy frame.
// A file that starts with no magic number is in Hadoop's framing.
func readLZ4(file *compressedFile) io.Reader {
	if head, _ := file.Peek(4); !isSkippable(head) && string(head) != lz4Magic && string(head) != lz4LegacyMagic {
		return readHadoopBlocks(file, true)
	}
	decoder := lz4.NewReader(nil)
	return members(file, skipFinalZeros, func() (content io.Reader, err error) {
		switch head, _ := file.Peek(5); {
		case isSkippable(head):
			content, err = skipFrame(file.Reader)
		case bytes.HasPrefix(head, []byte(lz4LegacyMagic)):
			decoder.Reset(io.MultiReader(exactly(file, 4), blocks(file.Reader, peekLegacyLZ4Block)))
			content = decoder
		case len(head) < 5:
			err = io.ErrUnexpectedEOF
		case bytes.HasPrefix(head, []byte(lz4Magic)):
			decoder.Reset(lz4Frame(file.Reader, head[4]))
			content = decoder
		default:
			err = lz4.ErrInvalidFrame
		}
		return content, err
	})
}

func lz4Frame(r *bufio.Reader, flags byte) io.Reader {
	optional := func(flag byte, size int64) int64 {
		if flags&flag == 0 {
			return 0
		}
		return size
	}
	header := exactly(r, 7+optional(lz4HasContentSize, 8)+optional(lz4HasDictionary, 4))
	return io.MultiReader(header, blocks(r, func(r *bufio.Reader) (block, error) {
		head, err := peek(r, 4)
		if err != nil {
			return block{}, err
		}
		if size := binary.LittleEndian.Uint32(head); size != 0 {
			return block{stored: 4 + int64(size&^(1<<31)) + optional(lz4HasBlockChecksums, 4)}, nil
		}
		return block{stored: 4 + optional(lz4HasContentChecksum, 4), last: true}, nil
	}))
}

// peekLegacyLZ4Block ends the frame at whatever cannot be a block's size: another magic number, padding or the file's end.
func peekLegacyLZ4Block(r *bufio.Reader) (block, error) {
	head, err := r.Peek(4)
	if errors.Is(err, io.EOF) {
		return block{last: true}, nil
	} else if err != nil {
		return block{}, err
	}
	size := int64(binary.LittleEndian.Uint32(head))
	if size == 0 || size > int64(lz4.CompressBlockBound(8<<20)) {
		return block{last: true}, nil
	}
	return block{stored: 4 + size}, nil
}

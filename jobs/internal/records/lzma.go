package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/ulikunitz/xz/lzma"
)

// file = properties:1 window:u32 contentSize:u64 data
//
// The size is usually -1, for unknown, and then only decoding tells it. There is no magic number, no checksum and no second member.
func readLZMA(file *compressedFile) io.Reader {
	return members(file, onlyFinalZeros, func() (io.Reader, error) {
		head, err := peek(file.Reader, lzma.HeaderLen+len(noLZMAData))
		if err != nil {
			return nil, err
		}
		needed, size := int64(binary.LittleEndian.Uint32(head[1:])), int64(binary.LittleEndian.Uint64(head[5:]))
		switch {
		case needed == 0 || size < -1 || size >= maxLZMASize:
			return nil, errors.New("its header is invalid")
		case size == 0 && string(head[lzma.HeaderLen:]) == noLZMAData:
			_, err := file.Discard(len(head))
			return bytes.NewReader(nil), err
		case size >= 0:
			needed = min(needed, size)
		}
		tooLarge := file.makeRoom(needed)
		if tooLarge != nil && size >= 0 {
			return nil, tooLarge
		}
		window := min(needed, file.maxWindow)
		binary.LittleEndian.PutUint32(head[1:], uint32(window)) // in the buffer, from which the decoder reads it
		content, err := lzma.ReaderConfig{DictCap: min(lzma.MaxDictCap, math.MaxInt)}.NewReader(file.Reader)
		if err != nil || tooLarge == nil {
			return content, err
		}
		// The decoder fills its window, to within a match's length, before it returns anything.
		fitting := &io.LimitedReader{R: content, N: window - 1<<10}
		return io.MultiReader(fitting, readerFunc(func([]byte) (int, error) {
			if fitting.N == 0 {
				return 0, tooLarge
			}
			return 0, io.EOF
		})), nil
	})
}

// noLZMAData is the data of an empty file without an end mark, which the decoder takes for one that is cut short.
const noLZMAData = "\x00\x00\x00\x00\x00"

// maxLZMASize is far less than any eight bytes of text would stand for.
const maxLZMASize = 1 << 48

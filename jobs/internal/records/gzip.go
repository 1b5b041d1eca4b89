package records

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
)

// bgzfField starts the extra field of each member that bgzip writes. It ends a file with an empty
// member, which is the only sign that none is missing.
var bgzfField = []byte("BC\x02\x00")

func readGzip(file *compressedFile) io.Reader {
	var member gzip.Reader
	var isEmpty bool
	skip := func(r *bufio.Reader) error {
		err := skipFinalZeros(r)
		if errors.Is(err, io.EOF) && !isEmpty && bytes.HasPrefix(member.Extra, bgzfField) {
			return errors.New("it lacks bgzip's end-of-file marker")
		}
		return err
	}
	return members(file, skip, func() (io.Reader, error) {
		err := member.Reset(file.Reader)
		member.Multistream(false)
		isEmpty = true
		return readerFunc(func(p []byte) (int, error) {
			n, err := member.Read(p)
			isEmpty = isEmpty && n == 0
			return n, err
		}), err
	})
}

// header = magic:4 time:4 flags:1 system:1 extraSize:2 extra
const (
	bgzfMagic       = "\x1f\x8b\x08\x04" // gzip's, with an extra field and no name
	bgzfFieldOffset = 12
)

func isBGZFHeader(head []byte) bool {
	return len(head) > bgzfFieldOffset && bytes.HasPrefix(head, []byte(bgzfMagic)) && bytes.HasPrefix(head[bgzfFieldOffset:], bgzfField)
}

func isBGZF(in Input) (bool, error) {
	head, err := in.bytesAt(0, maxHeaderSize)
	return isBGZFHeader(head), err
}

func indexBGZF(data []byte) bitOffset { return indexHeader(data, bgzfMagic, isBGZFHeader) }

// readZlib reads Hadoop's .deflate.
func readZlib(file *compressedFile) io.Reader {
	return members(file, skipFinalZeros, func() (io.Reader, error) { return zlib.NewReader(file.Reader) })
}

package records

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
)

// The decoder goes on through members by itself. It fails with this if the two bytes after one do not start another.
const errAfterBzip2 = bzip2.StructuralError("bad magic value in continuation file")

func readBzip2(file *compressedFile) io.Reader {
	source := &zeroCounter{Reader: file.Reader}
	content := bzip2.NewReader(source)
	return readerFunc(func(p []byte) (int, error) {
		n, err := content.Read(p)
		if errors.Is(err, errAfterBzip2) && source.zeros >= 2 {
			err = onlyFinalZeros(file.Reader)
		}
		return n, err
	})
}

// zeroCounter adds two zeros to a file that ends with one, so that even one byte of padding gives [errAfterBzip2].
type zeroCounter struct {
	*bufio.Reader
	zeros int // how many of the last bytes were zeros
	added int
}

func (z *zeroCounter) ReadByte() (byte, error) {
	b, err := z.Reader.ReadByte()
	if err != nil && errors.Is(err, io.EOF) && z.zeros > 0 && z.added < 2 {
		z.added, err = z.added+1, nil
	}
	if z.zeros++; b != 0 || err != nil {
		z.zeros = 0
	}
	return b, err
}

package records

import (
	"io"

	"mrw/wire"
)

// Fixed visits the records of a piece of a file in which all have width bytes.
func Fixed(file io.ReaderAt, piece wire.Piece, width int, visit Visit) error {
	size := int64(width)
	if extra := piece.FileSize % size; extra != 0 {
		return wire.Errorf(wire.ErrInvalid, "its %d bytes are not a whole number of %d-byte records: %d are left over",
			piece.FileSize, width, extra)
	}
	roundUp := func(n int64) int64 { return (n + size - 1) / size * size }
	offset, end := roundUp(piece.Offset), roundUp(piece.Offset+piece.Length)
	buffer := make([]byte, min(roundUp(readSize), end-offset))
	for offset < end {
		loaded := buffer[:min(int64(len(buffer)), end-offset)]
		if err := readFull(file, loaded, offset); err != nil {
			return err
		}
		for ; len(loaded) > 0; loaded, offset = loaded[width:], offset+size {
			if err := visit(loaded[:width], offset); err != nil {
				return err
			}
		}
	}
	return nil
}

package jobs

import (
	"fmt"
	"io"

	"mrw/jobs/engine"
	"mrw/jobs/internal/codec"
	"mrw/jobs/internal/records"
	"mrw/wire"
)

// Input is a source of records of type R for [Map].
type Input[R any] struct {
	description string
	source      engine.Source
	reader      func(t *engine.Task, visit func(R) error) engine.ReadPiece
}

func filesAt(paths []In) (source engine.Source) {
	for _, path := range paths {
		source.Paths = append(source.Paths, wire.Path(path))
	}
	return source
}

// Lines reads text. A line ends at LF, CRLF or a lone CR, which is removed, as is
// a UTF-8 byte order mark. Other bytes pass through unchanged.
func Lines(paths ...In) Input[string] {
	return Input[string]{"lines", filesAt(paths), func(t *engine.Task, visit func(string) error) engine.ReadPiece {
		var slab codec.Slab
		return func(file io.ReaderAt, piece wire.Piece) error {
			if err := records.CheckText(file, piece.FileSize); err != nil {
				return err
			}
			return records.Lines(file, piece, t.RecordLimit(), func(line []byte, offset int64) error {
				t.StartRecord(offset)
				return visit(slab.String(line))
			})
		}
	}}
}

// FixedWidth reads files in which every record has width bytes.
func FixedWidth(width int, paths ...In) Input[[]byte] {
	return Input[[]byte]{fmt.Sprint("width ", width), filesAt(paths), func(t *engine.Task, visit func([]byte) error) engine.ReadPiece {
		var slab codec.Slab
		return func(file io.ReaderAt, piece wire.Piece) error {
			if width < 1 || width > t.RecordLimit() {
				return wire.Errorf(wire.ErrInvalid, "a record's width must be from 1 to %d bytes, not %d", t.RecordLimit(), width)
			}
			return records.Fixed(file, piece, width, func(record []byte, offset int64) error {
				t.StartRecord(offset)
				return visit(slab.Bytes(record))
			})
		}
	}}
}

// Rows is the numbers from 0 to count-1, for a step that makes up its data. Each
// map gets consecutive rows, as many as fill a split if a row stands for rowBytes
// of data or of work.
func Rows(count, rowBytes int64) Input[int64] {
	source := engine.Source{Rows: max(count, 0), RowBytes: max(rowBytes, 1)}
	return Input[int64]{"rows", source, func(t *engine.Task, visit func(int64) error) engine.ReadPiece {
		return func(_ io.ReaderAt, piece wire.Piece) error {
			for row := piece.Offset; row < piece.Offset+piece.Length; row++ {
				t.StartRecord(row)
				if err := visit(row); err != nil {
					return err
				}
			}
			return nil
		}
	}}
}

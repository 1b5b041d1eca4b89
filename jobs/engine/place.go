package engine

import (
	"errors"
	"fmt"

	"mrw/jobs/internal/records"
	"mrw/wire"
)

// Place is the record being read.
type Place struct {
	File   wire.Path
	Offset int64
	InText bool // so that its line has a number
	InRows bool // so that Offset is the number of its row
	text   records.Text
}

// NoOffset is the offset between records, and of records that have none.
const NoOffset = -1

// place names the record being read, if there is one.
func (t *Task) place() string {
	switch {
	case t.Offset == NoOffset:
		return t.File.String()
	case t.File == "":
		return fmt.Sprintf("row %d", t.Offset)
	case t.InRows:
		return fmt.Sprintf("%s, row %d", t.File, t.Offset)
	}
	if line := t.line(); line > 0 {
		return fmt.Sprintf("%s, line %d", t.File, line)
	}
	return fmt.Sprintf("%s at byte %d", t.File, t.Offset)
}

// Counting lines means reading the file from its start, which past this is not worth the wait.
const maxLineCountBytes = 256 << 20

// line returns the number of the line being read, or zero.
func (t *Task) line() (number int) {
	if !t.InText || t.text.Delimiter != "" || t.Offset > maxLineCountBytes {
		return 0
	}
	file, err := t.process.Store.Open(t.Context, t.File)
	if err != nil {
		return 0
	}
	defer file.Close()
	err = records.Lines(records.Input{Piece: pieceOf(file.Entry(), 0, file.Entry().Size), Data: file, Limit: t.RecordLimit(), Text: t.text}, func(_ []byte, offset int64) error {
		number++
		if offset >= t.Offset {
			return ErrEnough
		}
		return nil
	})
	if !errors.Is(err, ErrEnough) {
		return 0
	}
	return number
}

package sequence

import (
	"bytes"
	"io"

	"mrw/jobs/internal/records"
	"mrw/wire"
)

// maxShownRecord bounds the memory of a command, which has no budget.
const maxShownRecord = 256 << 20

// AsText reads a SequenceFile as a line for each pair, with a TAB after the key, and any other file as its extension says.
func AsText(file *io.SectionReader, name wire.Path) (io.Reader, error) {
	head := make([]byte, min(int64(len(magic)), file.Size()))
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, file.Size()), head); err != nil {
		return nil, err
	} else if !HasMagic(head) {
		return records.Decompressed(file, name)
	}
	r, err := Open(records.Input{Piece: wire.Piece{File: name, Length: file.Size(), FileSize: file.Size()}, Data: file, Limit: maxShownRecord})
	if err != nil {
		return nil, err
	}
	return &lines{pairs: r}, nil
}

type lines struct {
	pairs  *Reader
	unread bytes.Buffer
	err    error
}

func (l *lines) Read(p []byte) (int, error) {
	for l.unread.Len() < len(p) && l.err == nil {
		if l.err = l.pairs.Next(); l.err == nil {
			line := append(l.pairs.Key.AppendText(l.unread.AvailableBuffer()), '\t')
			l.unread.Write(append(l.pairs.Value.AppendText(line), '\n'))
		}
	}
	if l.unread.Len() == 0 {
		return 0, l.err
	}
	return l.unread.Read(p)
}

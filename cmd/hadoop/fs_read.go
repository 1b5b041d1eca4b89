package hadoop

import (
	"io"
	"os"

	"mrw/client"
	"mrw/jobs/engine"
	"mrw/wire"
)

// show writes what view makes of each file.
func (s *shell) show(operand string, view func(file *io.SectionReader, name wire.Path) (io.Reader, error)) error {
	return s.each(operand, func(entry client.Entry) error {
		if entry.Kind == client.Folder {
			return s.isFolder(operand, entry)
		}
		return s.files.Show(s.ctx, os.Stdout, entry, view)
	})
}

func (s *shell) cat(_ switches, operand string) error { return s.show(operand, nil) }

// headBytes is how much -head and -tail show.
const headBytes = 1024

func (s *shell) head(_ switches, operand string) error {
	return s.show(operand, func(file *io.SectionReader, _ wire.Path) (io.Reader, error) {
		return io.LimitReader(file, headBytes), nil
	})
}

func (s *shell) tail(_ switches, operand string) error {
	return s.show(operand, func(file *io.SectionReader, _ wire.Path) (io.Reader, error) {
		_, err := file.Seek(max(file.Size()-headBytes, 0), io.SeekStart)
		return file, err
	})
}

func (s *shell) text(_ switches, operand string) error { return s.show(operand, engine.AsText) }

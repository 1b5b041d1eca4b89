package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"mrw/internal/durable"
)

// fileSet has the contents of files by their relative paths.
type fileSet map[string][]byte

// writeAll adds all of the files to dir, or none of them.
func writeAll(dir string, files fileSet) error {
	err := os.Mkdir(dir, 0o777)
	isNew := err == nil
	if isNew || errors.Is(err, fs.ErrExist) {
		err = stageAndMove(dir, files)
	}
	if err == nil {
		return nil
	}
	if isNew {
		os.Remove(dir)
	}
	return fmt.Errorf("nothing was written to %s: %w", dir, err)
}

// stageAndMove writes in a temporary folder first, so that not even a
// process that is killed leaves an incomplete file or folder under its real name.
func stageAndMove(dir string, files fileSet) error {
	stage, err := os.MkdirTemp(dir, ".mrw-new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	for name, content := range files {
		name = filepath.Join(stage, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, content, 0o666); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(stage)
	if err != nil {
		return err
	}
	for i, entry := range entries {
		if err := durable.Rename(filepath.Join(stage, entry.Name()), filepath.Join(dir, entry.Name())); err != nil {
			for _, moved := range entries[:i] {
				os.RemoveAll(filepath.Join(dir, moved.Name()))
			}
			return err
		}
	}
	return nil
}

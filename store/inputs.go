package store

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"mrw/wire"
)

// Hidden reports whether a job skips this name when it reads a folder. Such
// names are markers, like _SUCCESS, or other programs' bookkeeping.
func Hidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

// InputFiles lists the files that a job reads when given these paths: in the
// order given, and within a folder and its subfolders by name.
func InputFiles(ctx context.Context, s Store, paths []wire.Path) ([]Entry, error) {
	var files []Entry
	var visit func(entry Entry, ancestors []wire.Path) error
	visit = func(entry Entry, ancestors []wire.Path) error {
		switch entry.Kind {
		case File:
			files = append(files, entry)
			return nil
		case Special:
			return wire.Errorf(wire.ErrInvalid, "input %s is a pipe, a device or a broken link, not a file", entry.Path)
		case Folder:
		}
		resolved, err := s.Resolve(ctx, entry.Path)
		if err != nil {
			return err
		}
		if slices.Contains(ancestors, resolved) {
			return wire.Errorf(wire.ErrInvalid, "input %s is a link to a folder that holds it", entry.Path)
		}
		children, err := s.List(ctx, entry.Path)
		for _, child := range children {
			if err == nil && !Hidden(child.Path.Base()) {
				err = visit(child, append(ancestors, resolved))
			}
		}
		return err
	}
	for _, path := range paths {
		entry, err := s.Stat(ctx, path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, wire.Errorf(wire.ErrNotFound, "input %s does not exist", path)
		}
		if err == nil {
			err = visit(entry, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

package store

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mrw/wire"
)

// Walk visits top and all below it, by name, each folder before its content. It
// follows links. If visit returns [fs.SkipDir], nothing below that entry is visited.
func Walk(ctx context.Context, s Store, top Entry, visit func(Entry) error) error {
	return walk(ctx, s, top, nil, visit)
}

func walk(ctx context.Context, s Store, entry Entry, ancestors []wire.Path, visit func(Entry) error) error {
	if err := visit(entry); errors.Is(err, fs.SkipDir) {
		return nil
	} else if err != nil || entry.Kind != Folder {
		return err
	}
	resolved, err := s.Resolve(ctx, entry.Path)
	if err != nil {
		return err
	}
	if slices.Contains(ancestors, resolved) {
		return wire.Errorf(wire.ErrInvalid, "%s is a link to a folder that holds it", entry.Path)
	}
	children, err := s.List(ctx, entry.Path)
	for i := 0; i < len(children) && err == nil; i++ {
		err = walk(ctx, s, children[i], append(ancestors, resolved), visit)
	}
	return err
}

// Find returns what is at a path or, if nothing is, what matches it as a pattern
// with *, ?, [a-z], {a,b} and **. So no name needs escaping. Finding nothing is an error.
func Find(ctx context.Context, s Store, path wire.Path) ([]Entry, error) {
	entry, err := s.Stat(ctx, path)
	if !errors.Is(err, fs.ErrNotExist) {
		return []Entry{entry}, err
	}
	if !strings.ContainsAny(path.Name(), "*?[{") {
		return nil, wire.Errorf(wire.ErrNotFound, "%s does not exist", path)
	}
	// The pattern starts below the deepest folder that exists, whatever its name.
	for base := path; errors.Is(err, fs.ErrNotExist) && base != base.Dir(); {
		base = base.Dir()
		entry, err = s.Stat(ctx, base)
	}
	if err != nil {
		return nil, err
	}
	matches, err := match(ctx, s, entry, Within(entry.Path, path))
	if err == nil && len(matches) == 0 {
		err = wire.Errorf(wire.ErrNotFound, "nothing matches %s", path)
	}
	return matches, err
}

// Within returns the name of path inside the folder that holds it, or "" for the folder itself.
func Within(folder, path wire.Path) string {
	return strings.TrimPrefix(strings.TrimPrefix(path.Name(), folder.Name()), "/")
}

// match looks no further into a folder that matches, so nothing is found twice.
// As in a shell, a name that starts with a dot must be asked for.
func match(ctx context.Context, s Store, base Entry, pattern string) (matches []Entry, err error) {
	wantsDots := strings.HasPrefix(pattern, ".") || strings.Contains(pattern, "/.")
	err = Walk(ctx, s, base, func(entry Entry) error {
		name := Within(base.Path, entry.Path)
		switch matched, _ := doublestar.Match(pattern, name); { // a malformed pattern matches nothing
		case name == "":
			return nil
		case !wantsDots && strings.HasPrefix(entry.Path.Base(), "."):
		case matched:
			matches = append(matches, entry)
		case strings.Contains(pattern, "**") || strings.Count(name, "/") < strings.Count(pattern, "/"):
			return nil
		}
		return fs.SkipDir
	})
	return matches, err
}

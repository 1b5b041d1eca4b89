package subprocess

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mrw/jobs/engine"
	"mrw/store"
	"mrw/wire"
)

// The names of the arguments that ship files. Each ArgFile or ArgArchive is followed by an ArgLink, which names it in the working folder.
const (
	ArgFile    = "FILES"
	ArgArchive = "ARCHIVES"
	ArgLink    = "LINK"
)

// ShipArgs returns the two arguments that ship an item of the form PATH[#NAME].
func ShipArgs(param, item string) (file, link wire.Arg) {
	path, name, _ := strings.Cut(item, "#")
	return wire.Arg{Param: param, Text: path}, wire.Arg{Param: ArgLink, Text: cmp.Or(name, path[strings.LastIndexByte(path, '/')+1:])}
}

// Shipped is the files and archives that every task finds in its working folder.
type Shipped []shippedFile

// Add takes the arguments that [ShipArgs] has made, one at a time. A file that is shipped twice under one name is kept once.
func (all *Shipped) Add(arg wire.Arg) error {
	if arg.Param != ArgLink {
		*all = append(*all, shippedFile{path: wire.Path(arg.Text), isArchive: arg.Param == ArgArchive})
		return nil
	}
	name, newest := arg.Text, len(*all)-1
	s, earlier := &(*all)[newest], (*all)[:newest]
	switch s.name = name; {
	case !filepath.IsLocal(name) || name == "." || strings.Contains(name, "/"):
		return invalid("%s cannot be shipped under the name %q", s.path, name)
	case s.isArchive && unpackerFor(s.path) == nil:
		return invalid("%s is not an archive: its name does not end in .zip, .jar, .tar, .tar.gz or .tgz", s.path)
	case slices.Contains(earlier, *s):
		*all = earlier
	case earlier.Has(name):
		return invalid("two files are shipped under the name %s", name)
	}
	return nil
}

// Has reports whether something is shipped under this name.
func (all Shipped) Has(name string) bool {
	return slices.ContainsFunc(all, func(s shippedFile) bool { return s.name == name })
}

// Check has the job's driver fail, before any task runs, unless every path is a file. It does nothing in a task.
func (all Shipped) Check(d *engine.Driver) error {
	if d.Attempt.Task.Kind != wire.Driver {
		return nil
	}
	for _, s := range all {
		if entry, err := d.Stat(s.path); err != nil {
			return err
		} else if entry.Kind != store.File {
			return invalid("%s is a folder: pack it, and ship it with -archives", s.path)
		}
	}
	return nil
}

// shippedFile is a file or an archive, with its name in the working folder.
type shippedFile struct {
	path      wire.Path
	name      string
	isArchive bool
}

// fetch makes a file runnable, since any may be a command, and read-only, since tasks share it.
func (s shippedFile) fetch(t *engine.Task, dir string) error {
	return t.ReadFile(s.path, func(content *io.SectionReader) error { return s.unpack(content, dir) })
}

func (s shippedFile) unpack(content *io.SectionReader, dir string) error {
	if s.isArchive {
		dir = filepath.Join(dir, s.name)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir) // which lets no name and no link lead out of it
	if err != nil {
		return err
	}
	defer root.Close()
	if !s.isArchive {
		return withFullPath(dir, extract(root, s.name, 0, content))
	} else if err := unpackerFor(s.path)(root, content); err != nil {
		return fmt.Errorf("cannot unpack %s: %w", s.path, withFullPath(dir, err))
	}
	return nil
}

// withFullPath completes the path in an error from an [os.Root], since the engine tells a fault of the worker's disk by that.
func withFullPath(dir string, err error) error {
	if !engine.IsStorageError(err) {
		return err
	}
	if file, ok := errors.AsType[*fs.PathError](err); ok && filepath.IsLocal(file.Path) {
		file.Path = filepath.Join(dir, file.Path)
	} else if link, ok := errors.AsType[*os.LinkError](err); ok && filepath.IsLocal(link.New) {
		link.New = filepath.Join(dir, link.New)
	}
	return err
}

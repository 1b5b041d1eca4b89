package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"mrw/wire"
)

// SuccessMarker is the empty file that every published folder holds.
const SuccessMarker = "_SUCCESS"

// ScratchBeside returns a job's scratch folder next to path, on the same file
// system, so that publishing is a rename.
func ScratchBeside(path wire.Path, job wire.JobID) wire.Path {
	return path.Dir().Join(".mrw-" + string(job))
}

// Output is a folder that appears whole or not at all. It is put together in
// Scratch, where whatever it replaces also ends up:
//
//	whole/      the parts under their final names, and the marker
//	assembled   says that whole/ is complete, or has already been moved
//	replaced/   the earlier output
type Output struct {
	Store         Store
	Path, Scratch wire.Path
}

// Check refuses an output path that is taken, unless overwrite is set and an
// earlier job's output is all that is there. It reports whether there is one.
func (o Output) Check(ctx context.Context, overwrite bool) (occupied bool, err error) {
	entry, err := o.Store.Stat(ctx, o.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, o.checkParents(ctx)
	} else if err != nil {
		return false, err
	}
	objection, err := o.objection(ctx, entry)
	switch {
	case err != nil:
		return false, err
	case objection != "" && overwrite:
		return false, wire.Errorf(wire.ErrExists, "--overwrite replaces only an earlier job's output, and %s %s", o.Path, objection)
	case objection != "":
		return false, wire.Errorf(wire.ErrExists, "output %s already exists: choose another path", o.Path)
	case !overwrite:
		return false, wire.Errorf(wire.ErrExists, "output %s already exists: choose another path, or add --overwrite", o.Path)
	}
	return true, nil
}

func (o Output) checkParents(ctx context.Context) error {
	for dir := o.Path.Dir(); ; dir = dir.Dir() {
		entry, err := o.Store.Stat(ctx, dir)
		if err == nil && entry.Kind != Folder {
			return wire.Errorf(wire.ErrInvalid, "output %s cannot be made: %s is not a folder", o.Path, dir)
		} else if !errors.Is(err, fs.ErrNotExist) || dir == dir.Dir() {
			return err
		}
	}
}

// objection says how an entry differs from an earlier job's output.
func (o Output) objection(ctx context.Context, entry Entry) (string, error) {
	if entry.Kind != Folder {
		return "is not a folder", nil
	}
	resolved, err := o.Store.Resolve(ctx, o.Path)
	if err != nil {
		return "", err
	}
	if parent, err := o.Store.Resolve(ctx, o.Path.Dir()); err != nil || parent.Join(o.Path.Base()) != resolved {
		return "is a link", err
	}
	entries, err := o.Store.List(ctx, o.Path)
	objection := "has no " + SuccessMarker
	for _, each := range entries {
		switch name := each.Path.Base(); {
		case name == SuccessMarker:
			objection = ""
		case each.Kind != File || !jobFile.MatchString(name):
			return "holds " + name, nil
		}
	}
	return objection, err
}

// jobFile matches parts, extra outputs, Hadoop's checksum files and the Finder's droppings.
var jobFile = regexp.MustCompile(`^(part-.*|.+-[mr]-[0-9]{5,}(\.[a-z0-9]+)?|\..*\.crc|\.DS_Store)$`)

// CheckSpares refuses to replace an output that holds any of the inputs, or of
// their files, to which links may have led.
func (o Output) CheckSpares(ctx context.Context, inputs []wire.Path, files []Entry) error {
	inputs = slices.Clone(inputs)
	for _, file := range files {
		inputs = append(inputs, file.Path)
	}
	output, err := o.Store.Resolve(ctx, o.Path)
	if err != nil {
		return err
	}
	for _, input := range inputs {
		resolved, err := o.Store.Resolve(ctx, input)
		if errors.Is(err, fs.ErrNotExist) {
			continue // a pattern, whose matches are among the inputs too
		} else if err != nil {
			return err
		}
		if output.Holds(resolved) {
			return wire.Errorf(wire.ErrInvalid, "--overwrite would delete the input %s: choose another output", input)
		}
	}
	return nil
}

// AssembledMarker is the file in a scratch folder with which publishing begins.
const AssembledMarker = "assembled"

// BeganPublishing reports whether a scratch folder on disk may hold the only
// copy of an earlier output.
func BeganPublishing(scratch string) bool {
	_, err := os.Stat(filepath.Join(scratch, AssembledMarker))
	return !errors.Is(err, fs.ErrNotExist)
}

// PartWriter is a file on its way to becoming a part.
type PartWriter struct {
	Writer
	size     int64
	describe func() wire.Part
}

func (w *PartWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.size += int64(n)
	return n, err
}

// Part describes the file, once it has been committed.
func (w *PartWriter) Part() wire.Part {
	part := w.describe()
	part.Size = w.size
	return part
}

// CreatePart starts an attempt's file, which is to have this name in the output or,
// if the name is empty, to stay at its private path in the scratch folder.
func (o Output) CreatePart(ctx context.Context, private wire.Path, name string, options Options) (*PartWriter, error) {
	if name != "" && o.Path.Scheme() == wire.SchemeS3 {
		return o.createInS3(ctx, private, name)
	}
	file, err := o.Store.Create(ctx, private, options)
	return &PartWriter{Writer: file, describe: func() wire.Part { return wire.Part{Path: private} }}, err
}

// IsWhole reports whether a part can still be published.
func (o Output) IsWhole(ctx context.Context, part wire.Part) (bool, error) {
	if part.Upload != nil {
		return isUploaded(ctx, part)
	}
	entry, err := o.Store.Stat(ctx, part.Path)
	return err == nil && entry.Size == part.Size && entry.Readable(), ignoreAbsence(err)
}

// Publish puts the parts in place. After a crash at any point it can be called
// again with the same arguments, and except in S3 it deletes nothing.
func (o Output) Publish(ctx context.Context, parts []wire.NamedPart, replace bool) error {
	if o.Path.Scheme() == wire.SchemeS3 {
		return o.publishInS3(ctx, parts, replace)
	}
	whole, assembled := o.Scratch.Join("whole"), o.Scratch.Join(AssembledMarker)
	if _, err := o.Store.Stat(ctx, assembled); errors.Is(err, fs.ErrNotExist) {
		if err := o.assemble(ctx, whole, parts); err != nil {
			return err
		}
		if err := o.touch(ctx, assembled); err != nil {
			return err
		}
	} else if err != nil {
		return err
	}
	if _, err := o.Store.Stat(ctx, whole); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if replace {
		// This can succeed only once, so a stale driver cannot move the new output away.
		err := o.Store.Rename(ctx, Move{o.Path, o.Scratch.Join("replaced")})
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err := o.Store.MkdirAll(ctx, o.Path.Dir()); err != nil {
		return err
	}
	return o.Store.Rename(ctx, Move{whole, o.Path})
}

func (o Output) assemble(ctx context.Context, whole wire.Path, parts []wire.NamedPart) error {
	if err := o.Store.MkdirAll(ctx, whole); err != nil {
		return err
	}
	marker := wire.NamedPart{Part: wire.Part{Path: o.Scratch.Join(SuccessMarker)}, Name: SuccessMarker}
	if err := o.touch(ctx, marker.Path); err != nil {
		return err
	}
	var moves []Move
	for _, part := range append(slices.Clip(parts), marker) {
		entry, err := o.Store.Stat(ctx, whole.Join(part.Name))
		if errors.Is(err, fs.ErrNotExist) {
			moves = append(moves, Move{part.Path, whole.Join(part.Name)})
			entry, err = o.Store.Stat(ctx, part.Path)
		}
		if err != nil {
			return fmt.Errorf("%s is lost: %w", part.Name, err)
		} else if entry.Size != part.Size {
			return wire.Errorf(wire.ErrCorrupt, "%s has %d bytes, and its task wrote %d", part.Name, entry.Size, part.Size)
		}
	}
	return o.Store.Rename(ctx, moves...)
}

func (o Output) touch(ctx context.Context, path wire.Path) error {
	return Save(ctx, o.Store, path, Options{Replace: true}, func(io.Writer) error { return nil })
}

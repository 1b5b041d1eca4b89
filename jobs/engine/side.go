package engine

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mrw/store"
	"mrw/wire"
)

// sideReader reads a side input for a task in another role.
type sideReader struct {
	role
	peeking bool // maps will read this input too, so a bad record is left to them
}

func (s sideReader) reject(t *Task, record string, reason error) error {
	if s.peeking {
		return nil
	}
	return basicRole{}.reject(t, record, reason)
}

// ReadSideInput reads the whole of a source without disturbing the task's own reading
// or counters. If cached, small files are kept in the process, and other stored files are
// first fetched to the worker's disk, once for all of the job's tasks there.
func (t *Task) ReadSideInput(source Source, cached bool, reader func(*Task) ReadPiece) (err error) {
	side := t.within(sideReader{t.role, !cached})
	defer func() {
		if err != nil && !errors.Is(err, ErrEnough) {
			t.Place = side.Place
		}
	}()
	side.startSource(source, nil)
	read := reader(side)
	if source.RowBytes > 0 {
		return read(t.input(nil, wire.Piece{Length: source.Rows}))
	}
	files, err := side.ListInput(source.Paths...)
	files = source.toRead(files)
	for i := 0; i < len(files) && err == nil; i++ {
		piece := pieceOf(files[i], 0, files[i].Size)
		side.File, side.Offset = piece.File, NoOffset
		switch {
		case cached && piece.Length > 0 && t.process.sideFiles.admits(files[i], t.process.Heap):
			err = t.readFromMemory(files[i], func(file io.ReaderAt) error { return read(side.input(file, piece)) })
		case cached && piece.Length > 0 && files[i].Layout != nil:
			err = t.readCached(files[i], func(file io.ReaderAt) error { return read(side.input(file, piece)) })
		case piece.Length > 0 || source.Whole:
			err = side.readPieces(read, func(int64) { t.Progress.Report() }, piece)
		}
	}
	return err
}

// ReadDatasetPart lets read have a whole part of a dataset, where it is stored, while the task reads its own input.
func (t *Task) ReadDatasetPart(part wire.Path, read ReadPiece) error {
	files, err := t.ListInput(part)
	if err != nil {
		return err
	}
	return t.readPieces(read, func(int64) { t.Progress.Report() }, pieceOf(files[0], 0, files[0].Size))
}

// ReadListed lets read have the whole of a file that [Task.ListInput] has returned.
func (t *Task) ReadListed(file store.Entry, read ReadPiece) error {
	err := t.inspect(pieceOf(file, 0, file.Size), read)
	if err != nil {
		t.File, t.Offset = file.Path, NoOffset
	}
	return err
}

// ReadEarlierOutput lets read have one file of the partitions that are at the output path, if there is one with this extension.
func (t *Task) ReadEarlierOutput(extension string, read ReadPiece) error {
	table := t.output()
	if t.Job.Delivery != nil { // the table is on the submitter's machine
		table.Path = t.Job.Scratch.Join(wire.StagedTable)
	}
	file, err := table.FirstPartitionFile(t.Context)
	if err == nil && strings.HasSuffix(file.Path.Base(), extension) {
		err = t.inspect(pieceOf(file, 0, file.Size), read)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, wire.ErrChanged) { // another job may be replacing it
		return nil
	}
	return err
}

// ErrEnough is for a reader to stop with.
var ErrEnough = errors.New("enough has been read")

// SideFilePrefix starts the names of a job's side files in a worker's scratch folder.
func SideFilePrefix(job wire.JobID) string { return "side-" + string(job) + "-" }

func (t *Task) readCached(entry store.Entry, read func(io.ReaderAt) error) error {
	name := filepath.Join(t.process.ScratchDir, SideFilePrefix(t.Job.ID)+entry.Layout.Block(0).ID.String())
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := t.exclusively(file, func() error { return t.fillOnce(file, entry) }); err != nil {
		return err
	}
	return read(file)
}

// fillOnce copies a stored file to the worker's disk, unless the copy there already has the right size.
func (t *Task) fillOnce(file *os.File, entry store.Entry) error {
	if info, err := file.Stat(); err != nil || info.Size() == entry.Size {
		return err
	}
	return t.readWhole(entry, func(content *io.SectionReader) error {
		_, err := io.Copy(file, content)
		return err
	})
}

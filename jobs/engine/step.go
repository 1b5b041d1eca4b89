package engine

import (
	"bufio"
	"fmt"
	"hash/fnv"
	"io"

	"mrw/shuffle"
	"mrw/wire"
)

// Step is one round of maps and, unless it is map-only, reduces.
type Step struct {
	Description string // of what the fields below do not show, such as types
	Sources     []Source
	Reducers    int // the job's own choice, or zero
	TotalOrder  bool
	IsOutput    bool // its parts are the job's output

	// MapOnly runs a map of a step that has no shuffle. If it is nil, the others are set.
	MapOnly func(t *Task, part *bufio.Writer) error
	Map     func(t *Task, space *shuffle.Workspace, by shuffle.Partitioning) (*shuffle.Sorter, error)
	Sample  func(t *Task, keep func(key []byte)) error // runs Map's function for its keys alone
	Reduce  func(t *Task, groups *shuffle.Groups, part *bufio.Writer) error
}

// Source is what a step reads: files or, if RowBytes is set, the numbers below Rows.
type Source struct {
	Paths     []wire.Path
	Rows      int64
	RowBytes  int64 // how much data a row stands for
	OnePerMap bool
}

func (s *Step) fingerprint() wire.Digest {
	hash := fnv.New64a()
	fmt.Fprintln(hash, s.Description, s.Sources, s.Reducers, s.TotalOrder, s.IsOutput, s.MapOnly == nil)
	return wire.Digest(hash.Sum64())
}

func (s *Step) partitioning(plan *wire.Plan) shuffle.Partitioning {
	if s.TotalOrder || plan.Reducers == 1 {
		return shuffle.Partitioning{Count: plan.Reducers, Cuts: plan.Cuts}
	}
	return shuffle.ByHash(plan.Reducers)
}

// ReadPiece visits the records of a piece. The file is nil for made-up rows.
type ReadPiece func(file io.ReaderAt, piece wire.Piece) error

// ReadSplit opens the pieces of the task's split in turn.
func (t *Task) ReadSplit(read ReadPiece) error {
	total, done := float64(t.Split.Length()), int64(0)
	for _, piece := range t.Split.Pieces {
		t.File, t.Offset = piece.File, noOffset
		progress := func(offset int64) {
			t.Pulse.advance(mapReadShare * float64(done+min(max(offset-piece.Offset, 0), piece.Length)) / total)
		}
		if err := t.readPiece(piece, read, progress); err != nil {
			return err
		}
		done += piece.Length
	}
	t.File, t.Offset = "", noOffset
	return nil
}

// mapReadShare is the part of a map's progress that reading stands for.
const mapReadShare = 0.9

func (t *Task) readPiece(piece wire.Piece, read ReadPiece, progress func(offset int64)) error {
	if piece.File == "" {
		const steps = 100 // rows are not read, so progress is counted between runs of them
		run := max(piece.Length/steps, 1)
		for first, end := piece.Offset, piece.Offset+piece.Length; first < end; first += run {
			progress(first)
			if err := read(nil, wire.Piece{Offset: first, Length: min(run, end-first)}); err != nil {
				return err
			}
		}
		return nil
	}
	file, err := t.process.Store.Open(t.Context, piece.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if entry := file.Entry(); entry.Size != piece.FileSize || entry.Modified.UnixNano() != piece.Modified {
		return errFileChanged
	}
	t.outcome.Counters[wire.MapInputBytes] += piece.Length
	return read(watchedReader{file, t, progress}, piece)
}

var errFileChanged = wire.Errorf(wire.ErrInvalid, "the file changed while the job ran")

type watchedReader struct {
	io.ReaderAt
	task     *Task
	progress func(offset int64)
}

func (r watchedReader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.task.Context.Err(); err != nil {
		return 0, err
	}
	r.progress(offset)
	r.task.throttle(len(p))
	return r.ReaderAt.ReadAt(p, offset)
}

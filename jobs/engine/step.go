package engine

import (
	"bufio"
	"fmt"
	"hash/fnv"
	"io"

	"mrw/jobs/internal/records"
	"mrw/shuffle"
	"mrw/store"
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
	Paths []wire.Path
	Whole bool // files are never cut, and empty ones count
	// Scan is set where a file can be cut only by finding its records from the start.
	Scan          func(records.Input, records.Visit) error
	RecordsPerMap int // with Scan, in place of the split size

	Rows      int64
	RowBytes  int64 // how much data a row stands for
	OnePerMap bool
}

func (s *Step) fingerprint() wire.Digest {
	hash := fnv.New64a()
	for _, source := range s.Sources {
		fmt.Fprintln(hash, source.Paths, source.Rows, source.RowBytes)
	}
	fmt.Fprintln(hash, s.Description, s.Reducers, s.TotalOrder, s.IsOutput, s.MapOnly == nil)
	return wire.Digest(hash.Sum64())
}

func (s *Step) partitioning(plan *wire.Plan) shuffle.Partitioning {
	if s.TotalOrder || plan.Reducers == 1 {
		return shuffle.Partitioning{Count: plan.Reducers, Cuts: plan.Cuts}
	}
	return shuffle.ByHash(plan.Reducers)
}

// Decompressed reads a file as a job would, before it looks for records.
func Decompressed(file *io.SectionReader, name wire.Path) (io.Reader, error) {
	return records.Decompressed(file, name)
}

// ReadPiece visits the records of a piece. It has no data for made-up rows.
type ReadPiece func(records.Input) error

func (t *Task) input(data io.ReaderAt, piece wire.Piece) records.Input {
	return records.Input{Piece: piece, Data: data, Limit: t.RecordLimit(), Sampling: t.sampling}
}

// ReadSplit opens the pieces of the task's split in turn.
func (t *Task) ReadSplit(read ReadPiece) error {
	total, done := float64(max(t.Split.Length(), 1)), int64(0)
	for _, piece := range t.Split.Pieces {
		t.File, t.Offset = piece.File, NoOffset
		progress := func(offset int64) {
			t.Pulse.advance(mapReadShare * float64(done+min(max(offset-piece.Offset, 0), piece.Length)) / total)
		}
		if err := t.readPiece(piece, read, progress); err != nil {
			return err
		}
		done += piece.Length
	}
	t.File, t.Offset = "", NoOffset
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
			if err := read(t.input(nil, wire.Piece{Offset: first, Length: min(run, end-first)})); err != nil {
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
	isPlanned := func(entry store.Entry) bool { return entry.Size == piece.FileSize && entry.Version == piece.Version }
	if !isPlanned(file.Entry()) {
		return errFileChanged
	}
	t.outcome.Counters[wire.MapInputBytes] += piece.Length
	if err := read(t.input(watchedReader{file, t, progress}, piece)); err != nil || piece.File.Scheme() != wire.SchemeFile {
		return err // other storage never changes a file that is open
	}
	if entry, err := t.process.Store.Stat(t.Context, piece.File); err != nil || !isPlanned(entry) {
		t.Offset = NoOffset
		return errFileChanged
	}
	return nil
}

var errFileChanged = wire.Errorf(wire.ErrInvalid, "the file changed while the job ran")

// Watch counts the reading of a file as progress, and ends it with the attempt.
func (t *Task) Watch(file io.ReaderAt) io.ReaderAt {
	return watchedReader{file, t, func(int64) { t.Pulse.Beat() }}
}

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

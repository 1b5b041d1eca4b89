package jobs

import (
	"errors"
	"slices"

	"mrw/jobs/engine"
	"mrw/jobs/internal/records"
	"mrw/wire"
)

// Input is a source of records of type R for [Map].
type Input[R any] struct {
	description string        `closure:"compared"`
	source      engine.Source `closure:"compared"`
	reader      func(t *engine.Task, visit func(R) error) engine.ReadPiece
	functions   []any `closure:"compared"` // the job's own functions that the reader calls
	err         error // if it is set, any use of the input fails with it

	where       func(Condition) Input[R] // nil unless it is the rows of a table, as structs
	loadedBytes int                      // the memory that its reader takes for the tables of joins
}

// Scope is a [*Driver] or a [*Task].
type Scope interface{ task() *engine.Task }

// Each reads the whole input as a side file: in a task's [Step.Setup], say, to fill
// a table. A worker fetches stored files once for all of the job's tasks.
func (in Input[R]) Each(scope Scope, visit func(record R) error) error {
	return in.readSideInput(scope, true, visit)
}

// Collect returns all the records. What a driver collects, every later task reads too,
// so it is for small inputs.
func (in Input[R]) Collect(scope Scope) ([]R, error) {
	collect := func() (all []R, err error) {
		err = in.Each(scope, func(record R) error {
			all = append(all, record)
			return nil
		})
		return all, err
	}
	if len(in.functions) > 0 { // the job's own code may give other records each time, so these are not cached
		all, err := collect()
		return slices.Clip(all), err
	}
	return engine.CollectOnce(scope.task(), in.description, in.source, collect)
}

// Peek reads from the start of the input, however large, for as long as more returns true.
func (in Input[R]) Peek(scope Scope, more func(record R) bool) error {
	err := in.readSideInput(scope, false, func(record R) error {
		if !more(record) {
			return engine.ErrEnough
		}
		return nil
	})
	if errors.Is(err, engine.ErrEnough) {
		return nil
	}
	return err
}

func (in Input[R]) readSideInput(scope Scope, cached bool, visit func(R) error) error {
	if in.err != nil {
		return in.err
	}
	return scope.task().ReadSideInput(in.source, cached, func(side *engine.Task) engine.ReadPiece {
		return in.reader(side, func(record R) error { return rejectIfBad(side, record, visit(record)) })
	})
}

func filesAt(paths []In) (source engine.Source) {
	for _, path := range paths {
		source.Paths = append(source.Paths, wire.Path(path))
	}
	return source
}

// Tasks is the numbers from 0 to count-1, each in a map of its own.
func Tasks(count int) Input[int64] {
	rows := Rows(int64(count), 1)
	rows.source.OnePerMap = true
	return rows
}

// Rows is the numbers from 0 to count-1, for a step that makes up its data. Each
// map gets consecutive rows, as many as fill a split if a row stands for rowBytes
// of data or of work.
func Rows(count, rowBytes int64) Input[int64] {
	source := engine.Source{Rows: max(count, 0), RowBytes: max(rowBytes, 1)}
	return Input[int64]{description: "rows", source: source, reader: func(t *engine.Task, visit func(int64) error) engine.ReadPiece {
		return func(in records.Input) error {
			for row := in.Offset; row < in.Offset+in.Length; row++ {
				if err := t.StartRecord(row); err != nil {
					return err
				} else if err := visit(row); err != nil {
					return err
				}
			}
			return nil
		}
	}}
}

// columnarFilesAt is for Parquet files and SequenceFiles, in which a map can start and stop only at a row group or a sync marker.
func columnarFilesAt(paths []In) engine.Source {
	source := filesAt(paths)
	source.Binary, source.Columnar = true, true
	return source
}

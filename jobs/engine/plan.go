package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"mrw/store"
	"mrw/wire"
)

// The defaults depend on the input alone, never on the cluster, so that a job
// gives the same bytes anywhere.
const (
	minDefaultSplit    = 8 << 20 // less work than this is not worth a task
	maxDefaultSplit    = 128 << 20
	defaultMaps        = 8 // or more, once the splits are as large as they get
	bytesPerReducer    = 128 << 20
	maxDefaultReducers = 2000
	// Opening a file costs about as much as reading this much of it.
	fileOverhead = 32 << 10
)

func defaultSplitSize(total int64) int64 {
	return min(max(int64(1)<<bits.Len64(uint64(total/defaultMaps)), minDefaultSplit), maxDefaultSplit)
}

func ceilDiv(a, b int64) int64 { return a/b + min(a%b, 1) }

func (d *Driver) plan(index int, step *Step) error {
	splits, total, err := d.split(step.Source)
	if err != nil {
		return err
	}
	plan := wire.Plan{Fingerprint: step.fingerprint(), Maps: len(splits)}
	if step.MapOnly == nil {
		plan.Reducers = cmp.Or(step.Reducers, d.Job.Options.Reducers, int(min(ceilDiv(total, bytesPerReducer), maxDefaultReducers)), 1)
	}
	if step.TotalOrder && plan.Reducers > 1 {
		if plan.Cuts, err = d.chooseCuts(step, splits, plan.Reducers); err != nil {
			return err
		}
	}
	if err := d.process.Store.MkdirAll(d.Context, d.Job.Scratch); err != nil {
		return fmt.Errorf("cannot write in %s: %w", d.Job.Scratch.Dir(), err)
	}
	_, err = wire.PlanStep.Call(d.Context, d.process.Master, wire.PlanRequest{Attempt: d.Attempt, Step: index, Plan: plan, Splits: splits})
	return err
}

func (d *Driver) split(source Source) (splits []wire.Split, totalBytes int64, err error) {
	if source.RowBytes > 0 {
		totalBytes = int64(min(float64(source.Rows)*float64(source.RowBytes), 1<<62))
		size := cmp.Or(d.Job.Options.SplitSize, defaultSplitSize(totalBytes))
		splits, err = splitRows(source.Rows, max(size/source.RowBytes, 1))
		return splits, totalBytes, err
	}
	files, err := d.listInput(source.Paths)
	if err != nil {
		return nil, 0, err
	}
	for _, file := range files {
		totalBytes += file.Size
	}
	splits, err = splitFiles(files, cmp.Or(d.Job.Options.SplitSize, defaultSplitSize(totalBytes)))
	return splits, totalBytes, err
}

func (d *Driver) listInput(paths []wire.Path) ([]store.Entry, error) {
	files, err := store.InputFiles(d.Context, d.process.Store, paths)
	if errors.Is(err, wire.ErrNotFound) {
		return nil, fmt.Errorf("%w, as seen from worker %s", err, d.process.Worker.Name)
	} else if err != nil || !d.replacing {
		return files, err
	}
	paths = slices.Clone(paths)
	for _, file := range files {
		paths = append(paths, file.Path) // a link may lead into the output
	}
	return files, d.output().CheckSpares(d.Context, paths...)
}

var errTooManyMaps = wire.Errorf(wire.ErrInvalid, "the input needs more than %d maps: raise --split-size", wire.MaxMaps)

// splitRows makes splits of nearly equal length.
func splitRows(rows, most int64) ([]wire.Split, error) {
	count := ceilDiv(rows, most)
	if count > wire.MaxMaps {
		return nil, errTooManyMaps
	}
	var splits []wire.Split
	for first := int64(0); first < rows; count-- {
		length := ceilDiv(rows-first, count)
		splits = append(splits, wire.Split{Pieces: []wire.Piece{{Offset: first, Length: length}}})
		first += length
	}
	return splits, nil
}

// splitFiles cuts large files and packs small neighbours, keeping input order.
func splitFiles(files []store.Entry, size int64) ([]wire.Split, error) {
	var splits []wire.Split
	var room int64 // in the last split, if that holds small files
	for _, file := range files {
		switch cost := file.Size + fileOverhead; {
		case file.Size == 0:
		case cost <= size/4:
			if cost > room {
				splits, room = append(splits, wire.Split{}), size
			}
			last := &splits[len(splits)-1]
			last.Pieces, room = append(last.Pieces, pieceOf(file, 0, file.Size)), room-cost
		case int64(len(splits))+ceilDiv(file.Size, size) > wire.MaxMaps:
			return nil, errTooManyMaps
		default:
			for offset := int64(0); offset < file.Size; offset += size {
				splits = append(splits, wire.Split{Pieces: []wire.Piece{pieceOf(file, offset, min(size, file.Size-offset))}})
			}
			room = 0
		}
	}
	return splits, nil
}

func pieceOf(file store.Entry, offset, length int64) wire.Piece {
	return wire.Piece{File: file.Path, Offset: offset, Length: length, FileSize: file.Size, Modified: file.Modified.UnixNano()}
}

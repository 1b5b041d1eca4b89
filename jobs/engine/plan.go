package engine

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"mrw/jobs/internal/records"
	"mrw/store"
	"mrw/wire"
	"mrw/wire/rpc"
)

// The defaults depend on the input alone, never on the cluster, so that a job
// gives the same bytes anywhere.
const (
	minDefaultSplit    = 8 << 20 // less work than this is not worth a task
	maxDefaultSplit    = 128 << 20
	defaultMaps        = 8 // or more, once the splits are as large as they get
	bytesPerReducer    = 128 << 20
	maxDefaultReducers = 2000
)

// DefaultSplitSize takes the size of the input.
func DefaultSplitSize(total int64) int64 {
	return min(max(int64(1)<<bits.Len64(uint64(total/defaultMaps)), minDefaultSplit), maxDefaultSplit)
}

// DefaultReducers takes the size of the input.
func DefaultReducers(total int64) int { return reducersOf(total, bytesPerReducer) }

func (s *Step) defaultReducers(total int64) int {
	switch {
	case s.Columns != nil: // more reducers make no more files
		return reducersOf(total, DefaultSplitSize(total))
	case s.IsPartitioned:
		return reducersOf(total, min(2*DefaultSplitSize(total), bytesPerReducer))
	}
	return DefaultReducers(total)
}

func reducersOf(total, each int64) int {
	return int(min(max(ceilDiv(total, each), 1), maxDefaultReducers))
}

func ceilDiv(a, b int64) int64 { return a/b + min(a%b, 1) }

func (d *driverTask) plan(index int, step *Step) (err error) {
	var splits []wire.Split
	var total int64
	headers := map[int][]string{}
	for i, source := range step.Sources {
		d.startSource(source, nil)
		more, size, err := d.split(source, d.mayGuess(index))
		if err == nil && source.Header != nil {
			headers[i], err = d.firstHeader(source, more)
		}
		if err != nil {
			return err
		}
		for k := range more {
			more[k].Source = i
		}
		splits, total = append(splits, more...), total+size
	}
	plan := wire.Plan{Fingerprint: step.fingerprint(), Headers: headers, Form: step.Form, Columns: step.Columns}
	if step.MapOnly == nil {
		plan.Reducers = cmp.Or(step.Reducers, d.Job.Options.Reducers, step.defaultReducers(total))
	}
	if step.TotalOrder && plan.Reducers > 1 {
		if plan.Cuts, err = d.chooseCuts(step, splits, plan); err != nil {
			return err
		}
	}
	if d.mayGuess(index) && !d.Job.Options.FixedTasks {
		splits = mergeSplits(step, splits, total, plan.Reducers)
	}
	plan.Maps = len(splits)
	plan.InputFolders, d.inputFolders = d.inputFolders, nil
	if step.IsOutput {
		if err := d.checkOutputStep(step, plan); err != nil {
			return err
		}
	}
	plan.Tentative = slices.ContainsFunc(splits, func(split wire.Split) bool { return split.Merged || split.Pieces[0].Target != 0 })
	if err := d.process.Store.MkdirAll(d.Context, d.Job.Scratch); err != nil {
		return fmt.Errorf("cannot write in %s: %w", d.Job.Scratch.Dir(), err)
	}
	return d.sendPlan(index, plan, splits)
}

// mayGuess reports whether a step's plan may be tentative.
func (d *driverTask) mayGuess(index int) bool { return !d.process.steps[index].Withdrawn }

func (d *driverTask) sendPlan(index int, plan wire.Plan, splits []wire.Split) error {
	page := wire.PlanRequest{Attempt: d.Attempt, Step: index, Plan: wire.Plan{Maps: plan.Maps}}
	for end, pieces := 0, 0; end < len(splits)-1; {
		end, pieces = end+1, pieces+len(splits[end].Pieces)
		if pieces >= wire.PiecesPerPage {
			page.Splits = splits[page.First:end]
			if _, err := rpc.PlanStep.Call(d.Context, d.process.Master, page); err != nil {
				return err
			}
			page.First, pieces = end, 0
		}
	}
	page.Plan, page.Splits = plan, splits[page.First:]
	_, err := rpc.PlanStep.Call(d.Context, d.process.Master, page)
	return err
}

func (d *driverTask) split(source Source, mayGuess bool) (splits []wire.Split, totalBytes int64, err error) {
	if source.RowBytes > 0 {
		totalBytes = int64(min(float64(source.Rows)*float64(source.RowBytes), 1<<56))
		size := cmp.Or(d.Job.Options.SplitSize, DefaultSplitSize(totalBytes))
		if source.OnePerMap {
			size = 1
		}
		splits, err = splitRows(source.Rows, max(size/source.RowBytes, 1))
		return splits, totalBytes, err
	}
	files, err := d.listAndPin(source.Paths)
	if err != nil {
		return nil, 0, err
	}
	if needed := source.toRead(files); len(needed) > 0 || len(files) == 0 {
		files = needed
	} else { // a map is still needed, to write a part with the header or the schema
		files = []store.Entry{slices.MinFunc(files, func(a, b store.Entry) int { return cmp.Compare(uint64(a.Size-1), uint64(b.Size-1)) })} // the smallest that is not empty
	}
	totalBytes = store.TotalSize(files)
	splits, err = d.splitFiles(source, files, cmp.Or(d.Job.Options.SplitSize, DefaultSplitSize(totalBytes)), mayGuess)
	return splits, totalBytes, err
}

// firstHeader returns the header of the first file that has one, if there are other files to compare with it.
func (d *driverTask) firstHeader(source Source, splits []wire.Split) (header []string, err error) {
	var files []wire.Piece
	for _, split := range splits {
		files = append(files, split.Pieces...)
	}
	files = slices.CompactFunc(files, func(a, b wire.Piece) bool { return a.File == b.File })
	for i := 0; i < len(files)-1 && header == nil; i++ {
		d.File = files[i].File
		if err := d.readPieces(func(in records.Input) (err error) {
			header, err = source.Header(in)
			return err
		}, func(int64) { d.Progress.Report() }, files[i]); err != nil {
			return nil, err
		}
	}
	d.File = ""
	return header, nil
}

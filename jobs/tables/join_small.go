package tables

import (
	"errors"
	"slices"

	"mrw/jobs"
)

// A side is small if neither its files nor its [smallSideIndex] take more than this. That is half of the heap of the smallest task.
const maxSmallSide = 6 << 20

// smallSide is what the driver has found by reading a side.
type smallSide struct {
	Found       bool
	Side        side
	Rows, Bytes int
	Counts      sideCounts
}

// sideCounts has the counters of a side that no map has as its input.
type sideCounts map[string]int64

func (t sideCounts) Count(name string, n int64) { t[name] += n }

// each calls visit for every row. It fails at a bad record, whatever --skip-bad says.
func (in joinInput[R]) each(scope jobs.Scope, counts sideCounts, visit func(compared string, row joinRow) error) error {
	return in.records.Each(scope, func(record R) error {
		compared, row, err := in.cut(counts, record)
		if err == nil {
			return visit(compared, row)
		} else if errors.Is(err, errBlank) {
			return nil
		}
		return err
	})
}

func (in joinInput[R]) hasRows(d *jobs.Driver) (found bool) {
	err := in.records.Peek(d, func(record R) bool {
		_, _, err := in.cut(sideCounts{}, record)
		found = err == nil
		return !found
	})
	return found && err == nil
}

var errNotSmall = errors.New("the side is not small")

// findSmallSide looks for a side that every map can load. It passes over one with a bad record, which only a map that has it as its
// input can skip or report. It also finds none if the other side has no rows, because there might then be no map to write a part.
func (j *joiner[R, K, V]) findSmallSide(d *jobs.Driver) (smallSide, error) {
	candidates := []side{right}
	if j.kind == "inner" && j.sides[left].size < j.sides[right].size {
		candidates = []side{left, right}
	} else if j.kind == "inner" {
		candidates = []side{right, left}
	}
	candidates = slices.DeleteFunc(candidates, func(from side) bool { return j.sides[from].size > maxSmallSide })
	if !j.anyOrder || j.kind == "outer" || len(candidates) == 0 {
		return smallSide{}, nil
	}
	return jobs.Once(d, func() (smallSide, error) {
		for _, from := range candidates {
			small := smallSide{Found: true, Side: from, Counts: sideCounts{}}
			err := j.sides[from].each(d, small.Counts, func(compared string, row joinRow) error {
				small.Rows, small.Bytes = small.Rows+1, small.Bytes+len(compared)+len(row.Key)+len(row.Others)
				if small.Bytes+small.Rows*indexBytesPerRow > maxSmallSide {
					return errNotSmall
				}
				return nil
			})
			if err == nil && j.sides[1-from].hasRows(d) {
				return small, nil
			}
		}
		return smallSide{}, nil
	})
}

// inMaps has each map of the other side read the small one.
func (j *joiner[R, K, V]) inMaps(small smallSide) jobs.Step[K, V] {
	var index *smallSideIndex
	return mapRows(j.sides[1-small.Side], func(t *jobs.Task, compared string, row joinRow, emit jobs.Emit[K, V]) (err error) {
		var pairs int64
		for at := index.first(compared); at != 0 && err == nil; at = index.rows[at].next {
			l, r := row, index.row(at)
			if pairs++; small.Side == left {
				l, r = r, l
			}
			err = j.emit(emit, l.key(compared), joined{l.Others, r.Others})
		}
		if pairs > 0 {
			t.Count("join.pairs", pairs)
		} else if j.kind == "left" {
			return j.emit(emit, row.key(compared), joined{row.Others, j.sides[right].missing})
		}
		return err
	}).Setup(func(t *jobs.Task) error {
		index = newSmallSideIndex(small.Rows, small.Bytes)
		err := j.sides[small.Side].each(t, sideCounts{}, func(compared string, row joinRow) error {
			if !j.isNull(compared) {
				index.add(compared, row)
			}
			return nil
		})
		index.link()
		return err
	}).Step
}

package tables

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"mrw/jobs"
)

// topRows is for sort --limit. It holds the rows of a map that may be among the first of the whole input, and drops the others.
type topRows struct {
	limit  int
	unique bool

	data, spare []byte // rows with equal keys are in input order here
	rows        []heldRow
	hasBound    bool
	bound       []byte // a row whose key is not less than this is dropped, since at least limit rows sort before it
	emitted     []rowsUpTo
}

// heldRow has the offsets in the data of a key, and of the row that follows it.
type heldRow struct{ start, keyEnd, end int32 }

// rowsUpTo stands for some rows that have been emitted, of which none has a greater key.
type rowsUpTo struct {
	key  []byte
	rows int
}

const (
	topRowsMemory    = 3 << 20 // the spare buffer takes up to two thirds as much again
	heldRowBytes     = 12
	keysKeptPerLimit = 1024
	maxKeptKey       = 256
)

func (s *topRows) admits(key []byte) bool { return !s.hasBound || bytes.Compare(key, s.bound) < 0 }

func (s *topRows) size() int { return len(s.data) + heldRowBytes*len(s.rows) }

func (s *topRows) key(row heldRow) []byte { return s.data[row.start:row.keyEnd] }

func (s *topRows) add(key, encoded []byte, emit jobs.Emit[[]byte, []byte]) {
	start := len(s.data)
	s.data = append(append(s.data, key...), encoded...)
	s.rows = append(s.rows, heldRow{int32(start), int32(start + len(key)), int32(len(s.data))})
	if len(s.rows)/2 <= s.limit && s.size() < topRowsMemory {
		return
	}
	s.prune()
	var kept int
	for _, row := range s.rows {
		kept += int(row.end-row.start) + heldRowBytes
	}
	if kept > topRowsMemory*2/3 {
		s.noteEmitted()
		s.flush(emit)
		return
	}
	s.spare = s.spare[:0]
	for i, row := range s.rows {
		shift := int32(len(s.spare)) - row.start
		s.spare, s.rows[i] = append(s.spare, s.data[row.start:row.end]...), heldRow{row.start + shift, row.keyEnd + shift, row.end + shift}
	}
	s.data = append(s.data[:0], s.spare...)
}

// prune sorts the rows, and keeps the first.
func (s *topRows) prune() {
	slices.SortFunc(s.rows, func(a, b heldRow) int { return cmp.Or(bytes.Compare(s.key(a), s.key(b)), int(a.start-b.start)) })
	if s.unique {
		s.rows = slices.CompactFunc(s.rows, func(a, b heldRow) bool { return bytes.Equal(s.key(a), s.key(b)) })
	}
	if s.rows = s.rows[:min(s.limit, len(s.rows))]; s.limit > 0 && len(s.rows) == s.limit {
		s.tighten(s.key(s.rows[s.limit-1]))
	}
}

func (s *topRows) tighten(bound []byte) {
	if s.admits(bound) {
		s.bound, s.hasBound = append(s.bound[:0], bound...), true
	}
}

// noteEmitted is called before sorted rows are emitted because they do not fit in memory. It remembers a few of their keys, and sets
// the bound once the limit has been emitted. With -u it does nothing, as it cannot tell how many of the keys are distinct.
func (s *topRows) noteEmitted() {
	if s.unique {
		return
	}
	var count int
	for i, row := range s.rows {
		if count++; count > s.limit/keysKeptPerLimit || i == len(s.rows)-1 {
			s.emitted, count = append(s.emitted, rowsUpTo{roundedUp(s.key(row)), count}), 0
		}
	}
	slices.SortFunc(s.emitted, func(a, b rowsUpTo) int { return bytes.Compare(a.key, b.key) })
	needed := s.limit
	for i, m := range s.emitted {
		if needed -= m.rows; needed <= 0 {
			s.tighten(m.key)
			s.emitted = slices.Delete(s.emitted, i+1, len(s.emitted))
			return
		}
	}
}

// roundedUp returns a short key that is no less than this one.
func roundedUp(key []byte) []byte {
	for end := maxKeptKey; end < len(key); end++ {
		if key[end] < math.MaxUint8 {
			return append(key[:end:end], key[end]+1)
		}
	}
	return bytes.Clone(key)
}

func (s *topRows) flush(emit jobs.Emit[[]byte, []byte]) {
	for _, row := range s.rows {
		emit(s.key(row), s.data[row.keyEnd:row.end])
	}
	s.rows, s.data = s.rows[:0], s.data[:0]
}

package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mrw/jobs/engine"
	"mrw/jobs/internal/codec"
	"mrw/jobs/internal/records"
	"mrw/wire"
)

// These limits are fixed, so that the order of a join's records depends on its inputs alone.
const (
	// maxLoadedBytes is for all the tables of a map together. It is a third of the smallest heap.
	maxLoadedBytes = 4 << 20
	// maxLoadedFileBytes bounds what every map reads for a table, however little of that it keeps.
	maxLoadedFileBytes = 32 << 20
	// bytesPerOpen is how much could be read in the time that it takes to open a file.
	bytesPerOpen = 32 << 10
)

// measure reads the right input until it is too large to load. One with a bad record does not fit
// either, since only maps that read it as their input can skip that record, and count it once.
func (j join[K, L, R]) measure(d *Driver, room int) (size joinTableSize, err error) {
	t, source := d.task(), j.right.source
	files, err := t.ListInput(source.Paths...)
	toRead := float64(source.Rows) * float64(source.RowBytes)
	for _, file := range files {
		if source.Skip == nil || !source.Skip(file.Path) {
			toRead += float64(file.Size + bytesPerOpen)
		}
	}
	if err != nil || toRead > maxLoadedFileBytes {
		return size, err
	}
	if slices.ContainsFunc(j.right.functions, func(function any) bool { return !isAPI(function) }) {
		t.NoteJobCode()
	}
	place := t.Place
	err = j.eachRight(t, func(key, value []byte) error {
		if size.add(key, value); size.total() > room {
			return engine.ErrEnough
		}
		return nil
	})
	if errors.Is(err, engine.ErrEnough) || errors.Is(err, wire.ErrInvalid) {
		t.Place = place
		return size, nil
	}
	size.Fits = true
	return size, err
}

// eachRight visits the encoded records of the right input.
func (j join[K, L, R]) eachRight(t *engine.Task, visit func(key, value []byte) error) error {
	keys, _ := codec.ForKey[K]() // the join has checked the types
	values, _ := codec.ForValue[R]()
	return t.ReadSideInput(j.right.source, true, func(side *engine.Task) engine.ReadPiece {
		return j.right.reader(side, func(record R) error { return visit(keys.Encode(j.rightKey(record)), values.Encode(record)) })
	})
}

// mapSide has each reader load the right input. No function of the step captures the table, so it does not keep a map from being divided.
func (j join[K, L, R]) mapSide(size joinTableSize) Input[Joined[K, L, R]] {
	right := j.right.source
	return Input[Joined[K, L, R]]{
		description: fmt.Sprint(j.left.description, " join ", j.keepsUnmatched, j.right.description, right.Paths, right.Text, right.Rows),
		source:      j.left.source,
		functions:   slices.Concat(j.left.functions, j.right.functions, []any{j.leftKey, j.rightKey}),
		loadedBytes: j.left.loadedBytes + j.right.loadedBytes + size.total(),
		reader: func(t *engine.Task, visit func(Joined[K, L, R]) error) engine.ReadPiece {
			table := newJoinTable(size)
			err := j.eachRight(t, table.add)
			if err != nil {
				return func(records.Input) error { return err }
			}
			table.index()
			return j.left.reader(t, j.matcher(table, visit))
		},
	}
}

// matcher returns the function that joins one left record. It decodes the key from its encoding, so that the
// record has the same key as it would get from a reducer.
func (j join[K, L, R]) matcher(table *joinTable, visit func(Joined[K, L, R]) error) func(L) error {
	keys, _ := codec.ForKey[K]()
	rights, _ := codec.ForValue[R]()
	copier, joined := codec.NewCopier[L](), new(Joined[K, L, R])
	return func(left L) error {
		key := keys.Encode(j.leftKey(left))
		match := table.first(key)
		for more := match != noEntry || j.keepsUnmatched; more; more = match != noEntry {
			var keyErr, leftErr, rightErr error
			*joined = Joined[K, L, R]{Left: left, Matched: match != noEntry}
			if joined.Key, keyErr = keys.Decode(key); joined.Matched {
				joined.Right, rightErr = rights.Decode(table.value(match))
				match = table.next(match)
			}
			if match != noEntry { // the mapper may change what it is given
				leftErr = copier.Detach(&joined.Left)
			}
			if keyErr != nil || leftErr != nil || rightErr != nil {
				return cmp.Or(keyErr, leftErr, rightErr)
			} else if err := visit(*joined); err != nil {
				return err
			}
		}
		return nil
	}
}

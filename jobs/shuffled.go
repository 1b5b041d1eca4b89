package jobs

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"

	"mrw/jobs/engine"
	"mrw/jobs/internal/codec"
	"mrw/jobs/internal/typeinfo"
	"mrw/shuffle"
	"mrw/wire"
)

type groups = *shuffle.Groups

// shuffled carries typed pairs through the shuffle, which knows only bytes.
type shuffled[K, V any] struct {
	Mapped[K, V]
	key   codec.Codec[K]
	value codec.Codec[V]

	// In a secondary sort, these give the part of a key that decides the reducer.
	groupOf      func(key []byte) []byte
	groupAsKey   func(group []byte) []byte
	withoutOrder func(K) K
}

func newShuffled[K, V any](m Mapped[K, V]) *shuffled[K, V] {
	key, keyErr := codec.ForKey[K]()
	value, valueErr := codec.ForValue[V]()
	m.err = cmp.Or(m.err, keyErr, valueErr)
	if m.step.Reducers < 0 || m.step.Reducers > wire.MaxReducers {
		m.err = wire.Errorf(wire.ErrInvalid, "a step has from 1 to %d reducers, not %d", wire.MaxReducers, m.step.Reducers)
	}
	return &shuffled[K, V]{Mapped: m, key: key, value: value, groupAsKey: func(key []byte) []byte { return key }}
}

// reduced returns the step that ends with produce, which calls reducer.
func reduced[K, V, K2, V2 any](s *shuffled[K, V], reducer any, produce func(*Task, groups, Emit[K2, V2]) error) Step[K2, V2] {
	step := s.step
	step.Description += reflect.TypeFor[Emit[K2, V2]]().String()
	step.Map, step.Sample, step.GroupOf, step.KeepMapsWhole = s.runMap, s.sample, s.groupOf, s.last.examine(wire.Map)
	last := taskCode{reduced: reflect.TypeFor[Pair[K, V]]()}
	result := Step[K2, V2]{step: step, functions: s.functions, last: last, err: s.err, produce: func(t *Task, input groups, emit Emit[K2, V2]) error {
		t.startInput()
		err := produce(t, input, emit)
		t.engine.Group = nil
		return err
	}}
	if s.partition == nil && !step.TotalOrder {
		result.groupAsKey = s.groupAsKey
	}
	return result.calling(reducer)
}

func decode[T any](t *engine.Task, c codec.Codec[T], encoded []byte) T {
	value, err := c.Decode(encoded)
	if err != nil {
		t.Abort(err)
	}
	return value
}

func (s *shuffled[K, V]) sample(t *engine.Task, keep func(key []byte)) error {
	return s.produceIn(t, nil, func(key K, _ V) {
		if encoded := s.key.Encode(key); s.groupOf != nil {
			keep(s.groupOf(encoded))
		} else {
			keep(encoded)
		}
	})
}

func (s *shuffled[K, V]) partitioning(t *engine.Task, by shuffle.Partitioning) shuffle.Partitioning {
	switch hash := by.Of; {
	case s.partition != nil:
		by.Of = func(key []byte) int {
			chosen := s.partition(decode(t, s.key, key), by.Count)
			if s.withoutOrder != nil && by.Count > 1 && chosen != s.partition(s.withoutOrder(decode(t, s.key, key)), by.Count) {
				t.Abort(wire.Errorf(wire.ErrInvalid, "the partitioner's choice for %.200s depends on its Order, which would split a group between reducers: look at the Group alone",
					fmt.Sprintf("%+v", decode(t, s.key, key))))
			}
			if chosen < 0 || chosen >= by.Count {
				t.Abort(wire.Errorf(wire.ErrInvalid, "the partitioner chose reducer %d, and there are 0 to %d", chosen, by.Count-1))
			}
			return chosen
		}
	case hash != nil && s.groupOf != nil:
		by.Of = func(key []byte) int { return hash(s.groupOf(key)) }
	}
	return by
}

// A table folds values without encoding them, so map_output_bytes is an estimate there.
const (
	lengthBytes      = 2   // before a short key and a short value
	valuesPerMeasure = 256 // that are taken to have the size of the first
)

func (s *shuffled[K, V]) runMap(t *engine.Task, space *shuffle.Workspace, by shuffle.Partitioning) (*shuffle.Sorter, error) {
	var sorted shuffle.Combiner
	var mayHoldInHeap bool
	if s.combine != nil && t.MayCombine() {
		c := newCombiner(s.combine)
		// When a heapTable gives up depends on the collector, and that must not decide how floats are grouped.
		sorted, mayHoldInHeap = c, !c.copiesResults && !s.last.combinesFloats()
	}
	size := len(space.Memory) / 2 // of a table
	sorter := shuffle.NewSorter(space, s.partitioning(t, by), sorted)
	encodeKey, encodeValue := s.key.Encode, s.value.Encode
	sort := func(key []byte, value V) {
		sorter.Add(key, encodeValue(value))
		if sorter.Err() != nil {
			t.Abort(sorter.Err())
		}
	}
	emit, drain := func(key K, value V) {
		noteEmit(t)
		sort(encodeKey(key), value)
	}, func() {}

	switch {
	case sorted == nil:
	case typeinfo.IsPointerFree(reflect.TypeFor[V]()) && shuffle.TableFits[V](size):
		table := tableInSorter(sorter, size, s.combine, sort)
		emit, drain = func(key K, value V) {
			encoded := encodeKey(key)
			noteKey(t, encoded)
			table.Add(encoded, value)
		}, func() {
			table.Drain()
			t.Emitted = table.Added()
			t.EmittedBytes += t.Emitted * (lengthBytes + int64(reflect.TypeFor[V]().Size())) // few values are ever encoded
		}
	case mayHoldInHeap:
		table := newHeapTable(t, sorter, size, s.combine, sort)
		var valueBytes int
		emit, drain = func(key K, value V) {
			if t.Emitted%valuesPerMeasure == 0 {
				valueBytes = lengthBytes + len(encodeValue(value))
			}
			noteEmit(t)
			encoded := encodeKey(key)
			t.EmittedBytes += int64(len(encoded) + valueBytes)
			table.add(encoded, value)
		}, table.indexes.Drain
	}
	err := s.produceIn(t, nil, emit)
	if err == nil {
		drain()
	}
	return sorter, err
}

func rangeOnce(t *engine.Task, ranged *bool) {
	if *ranged {
		t.Abort(wire.Errorf(wire.ErrInvalid, "a reducer ranged over its values twice: they are streamed, so keep them in a jobs.Buffer"))
	}
	*ranged = true
}

func (s *shuffled[K, V]) eachKey(t *engine.Task, input groups, reduce func(K, iter.Seq[V]) error) error {
	var ranged bool
	values := func(yield func(V) bool) {
		rangeOnce(t, &ranged)
		for encoded, ok := input.NextValue(); ok; encoded, ok = input.NextValue() {
			t.Progress.Report()
			if !yield(decode(t, s.value, encoded)) {
				return
			}
		}
	}
	for encoded, ok := input.NextKey(); ok && t.StartGroup(encoded); encoded, ok = input.NextKey() {
		ranged = false
		if err := reduce(decode(t, s.key, encoded), values); err != nil {
			return err
		}
	}
	return nil
}

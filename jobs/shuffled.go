package jobs

import (
	"errors"
	"iter"

	"mrw/jobs/engine"
	"mrw/jobs/internal/codec"
	"mrw/shuffle"
	"mrw/wire"
)

type groups = *shuffle.Groups

// pairCodec converts both halves of a pair.
type pairCodec[K, V any] struct {
	key   codec.Codec[K]
	value codec.Codec[V]
}

// shuffled carries typed pairs through the shuffle, which knows only bytes.
type shuffled[K, V any] struct {
	Mapped[K, V]
	pairCodec[K, V]
}

func newShuffled[K, V any](m Mapped[K, V]) (*shuffled[K, V], error) {
	key, keyErr := codec.ForKey[K]()
	value, valueErr := codec.ForValue[V]()
	err := errors.Join(keyErr, valueErr)
	if m.step.Reducers < 0 || m.step.Reducers > wire.MaxReducers {
		err = wire.Errorf(wire.ErrInvalid, "a step has from 1 to %d reducers, not %d", wire.MaxReducers, m.step.Reducers)
	}
	return &shuffled[K, V]{m, pairCodec[K, V]{key, value}}, err
}

func (s *shuffled[K, V]) sample(t *engine.Task, keep func(key []byte)) error {
	return s.produce(t, nil, func(key K, _ V) { keep(s.key.Encode(key)) })
}

func (s *shuffled[K, V]) runMap(t *engine.Task, space *shuffle.Workspace, by shuffle.Partitioning) (*shuffle.Sorter, error) {
	var tableMemory shuffle.Memory
	if half := len(space.Memory) / 2; s.combine != nil && codec.PointerFree[V]() && shuffle.TableFits[V](half) {
		tableMemory = space.Memory.Take(half)
	}
	sorter := shuffle.NewSorter(space, by, s.combineBytes())
	encodeKey, encodeValue := s.key.Encode, s.value.Encode
	sort := func(key []byte, value V) {
		if sorter.Add(key, encodeValue(value)); sorter.Err() != nil {
			t.Abort(sorter.Err())
		}
	}
	if tableMemory == nil {
		return sorter, s.produce(t, nil, func(key K, value V) {
			noteEmit(t)
			sort(encodeKey(key), value)
		})
	}

	table := shuffle.NewTable(tableMemory, s.combine, sort)
	err := s.produce(t, nil, func(key K, value V) {
		noteEmit(t)
		table.Add(encodeKey(key), value)
	})
	if err == nil {
		table.Drain()
	}
	return sorter, err
}

func (s *shuffled[K, V]) combineBytes() shuffle.Combiner {
	if s.combine == nil {
		return nil
	}
	// A spill happens inside Add, while the bytes that s.value returned are still in use.
	value, _ := codec.ForValue[V]()
	return func(dst, leftBytes, rightBytes []byte) ([]byte, error) {
		left, leftErr := value.Decode(leftBytes)
		right, rightErr := value.Decode(rightBytes)
		if err := errors.Join(leftErr, rightErr); err != nil {
			return dst, err
		}
		return append(dst, value.Encode(s.combine(left, right))...), nil
	}
}

var errRangedTwice = wire.Errorf(wire.ErrInvalid, "a reducer ranged over its values twice: they are streamed, so collect them first")

func (s *shuffled[K, V]) eachGroup(t *engine.Task, input groups, reduce func(K, iter.Seq[V]) error) error {
	var ranged bool
	values := func(yield func(V) bool) {
		if ranged {
			t.Abort(errRangedTwice)
		}
		ranged = true
		for encoded, ok := input.NextValue(); ok; encoded, ok = input.NextValue() {
			value, err := s.value.Decode(encoded)
			if err != nil {
				t.Abort(err)
			}
			if t.Pulse.Beat(); !yield(value) {
				return
			}
		}
	}
	for encoded, ok := input.NextKey(); ok; encoded, ok = input.NextKey() {
		t.Groups++
		t.Pulse.Beat()
		ranged = false
		key, err := s.key.Decode(encoded)
		if err == nil {
			err = reduce(key, values)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

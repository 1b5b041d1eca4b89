package jobs

import (
	"fmt"
	"iter"
	"reflect"

	"mrw/jobs/engine"
)

// Emit passes on one pair.
type Emit[K, V any] func(key K, value V)

// None is the key or the value of a pair that has only the other.
type None struct{}

// Mapped is the output of maps. Reduce it, or write it as it is for a step with
// no shuffle and one part for each map.
type Mapped[K, V any] struct {
	Step[K, V]
	combine func(V, V) V
}

// Map calls mapper for each record of the input.
func Map[R, K, V any](input Input[R], mapper func(t *Task, record R, emit Emit[K, V]) error) Mapped[K, V] {
	return MapWith(input, func(t *Task, emit Emit[K, V], each func(func(R) error) error) error {
		return each(func(record R) error { return mapper(t, record, emit) })
	})
}

// MapWith calls run once in each map task. What it does before and after it calls
// each, which visits the task's records, is the task's set-up and clean-up.
func MapWith[R, K, V any](input Input[R], run func(t *Task, emit Emit[K, V], each func(visit func(R) error) error) error) Mapped[K, V] {
	return Mapped[K, V]{Step: Step[K, V]{
		step: engine.Step{Description: fmt.Sprint(input.description, reflect.TypeFor[Emit[K, V]]()), Source: input.source},
		produce: func(t *engine.Task, _ groups, emit Emit[K, V]) error {
			return run(&Task{t}, emit, func(visit func(R) error) error { return t.ReadSplit(input.reader(t, visit)) })
		},
	}}
}

// Combine lets maps fold a key's values before the shuffle, any number of times.
// The function must be associative. It need not be commutative: left always
// comes before right in the input.
func (m Mapped[K, V]) Combine(combine func(left, right V) V) Mapped[K, V] {
	m.combine = combine
	return m
}

// TotalOrder gives each reducer a range of keys, chosen from a sample of the
// input, so that the parts are in order one after another. Without it, keys are
// spread by their hash.
func (m Mapped[K, V]) TotalOrder() Mapped[K, V] {
	m.step.TotalOrder = true
	return m
}

// Reducers fixes the number of reducers, whatever --reducers says.
func (m Mapped[K, V]) Reducers(count int) Mapped[K, V] {
	m.step.Reducers = count
	return m
}

// Reduce calls reducer for each key, in order. The values are streamed, so they
// can be ranged over only once, and only during the call.
func Reduce[K, V, K2, V2 any](m Mapped[K, V], reducer func(t *Task, key K, values iter.Seq[V], emit Emit[K2, V2]) error) Step[K2, V2] {
	reduced := Step[K2, V2]{step: m.step}
	reduced.step.Description += reflect.TypeFor[Emit[K2, V2]]().String()
	shuffled, err := newShuffled(m)
	reduced.step.Map, reduced.step.Sample, reduced.err = shuffled.runMap, shuffled.sample, err
	reduced.produce = func(t *engine.Task, input groups, emit Emit[K2, V2]) error {
		task := &Task{t}
		return shuffled.eachGroup(t, input, func(key K, values iter.Seq[V]) error { return reducer(task, key, values, emit) })
	}
	return reduced
}

// Fold reduces each key's values to one, with the same function as a combiner.
func (m Mapped[K, V]) Fold(fold func(left, right V) V) Step[K, V] {
	var total V
	var started bool
	add := func(value V) bool {
		if started {
			value = fold(total, value)
		}
		total, started = value, true
		return true
	}
	return Reduce(m.Combine(fold), func(_ *Task, key K, values iter.Seq[V], emit Emit[K, V]) error {
		started = false
		values(add) // a range loop would allocate its body for every key
		emit(key, total)
		return nil
	})
}

// Sort passes every pair through the shuffle unchanged.
func (m Mapped[K, V]) Sort() Step[K, V] {
	var current K
	var out Emit[K, V]
	pass := func(value V) bool {
		out(current, value)
		return true
	}
	return Reduce(m, func(_ *Task, key K, values iter.Seq[V], emit Emit[K, V]) error {
		current, out = key, emit
		values(pass)
		return nil
	})
}

// Number is any type that can be added up.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Sum adds two integers, for [Mapped.Fold] and [Mapped.Combine].
func Sum[N Number](left, right N) N { return left + right }

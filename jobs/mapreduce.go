package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"mrw/jobs/engine"
)

// Emit passes on one pair, which it copies.
type Emit[K, V any] func(key K, value V)

// None is the key or the value of a pair that has only the other.
type None struct{}

// Mapped is the output of maps. Reduce it, or write it as it is for a step with
// no shuffle and one part for each map.
type Mapped[K, V any] struct {
	Step[K, V]
	combine   func(V, V) V
	partition func(K, int) int
}

// Map calls mapper for each record of the input. An error fails the attempt, which
// is then tried again, unless it is a [BadRecord].
func Map[R, K, V any](input Input[R], mapper func(t *Task, record R, emit Emit[K, V]) error) Mapped[K, V] {
	functions := append(slices.Clip(input.functions), mapper)
	return Mapped[K, V]{Step: Step[K, V]{
		step:      engine.Step{Description: fmt.Sprint(input.description, reflect.TypeFor[Emit[K, V]]()), Sources: []engine.Source{input.source}},
		functions: functions,
		last:      taskCode{functions: functions},
		err:       input.err,
		produce: func(t *Task, _ groups, emit Emit[K, V]) error {
			t.startInput()
			return t.engine.ReadSplit(input.reader(t.engine, func(record R) error {
				if err := mapper(t, record, emit); err != nil {
					return rejectIfBad(t.engine, record, err)
				}
				return nil
			}))
		},
	}}
}

// Union puts several inputs, each with its own mapper, into one step. Their pairs
// count as being in this order. Say how to combine and partition them afterwards.
func Union[K, V any](all ...Mapped[K, V]) (union Mapped[K, V]) {
	var owners []Mapped[K, V] // for each source, the maps that read it
	var firsts []int          // the index of that owner's first source
	for _, m := range all {
		if m.combine != nil || m.partition != nil || m.step.TotalOrder || m.step.Reducers != 0 {
			union.err = errors.New("call Combine, PartitionBy, TotalOrder and Reducers after Union, not before")
		}
		union.err = cmp.Or(union.err, m.err)
		owners = append(owners, slices.Repeat([]Mapped[K, V]{m}, len(m.step.Sources))...)
		firsts = append(firsts, slices.Repeat([]int{len(union.step.Sources)}, len(m.step.Sources))...)
		union.functions = append(union.functions, m.functions...)
		if !m.last.isDeclared {
			union.last.functions = append(union.last.functions, m.last.functions...)
			union.last.hasCleanup = union.last.hasCleanup || m.last.hasCleanup
		}
		union.step.Description += m.step.Description
		union.step.Sources = append(union.step.Sources, m.step.Sources...)
	}
	union.produce = func(t *Task, _ groups, emit Emit[K, V]) error {
		source := t.engine.Split.Source
		t.engine.Split.Source -= firsts[source]
		return owners[source].produce(t, nil, emit)
	}
	return union
}

// Setup is [Step.Setup] for each map.
func (m Mapped[K, V]) Setup(setup func(t *Task) error) Mapped[K, V] {
	m.Step = m.Step.Setup(setup)
	return m
}

// Cleanup is [Step.Cleanup] for each map.
func (m Mapped[K, V]) Cleanup(cleanup func(t *Task, emit Emit[K, V]) error) Mapped[K, V] {
	m.Step = m.Step.Cleanup(cleanup)
	return m
}

// Combine lets maps fold a key's values before the shuffle, any number of times.
// The function must be associative. It need not be commutative: left always
// comes before right in the input.
func (m Mapped[K, V]) Combine(combine func(left, right V) V) Mapped[K, V] {
	m.Step, m.combine = m.calling(combine), combine
	m.last.combined = reflect.TypeFor[V]()
	return m
}

// TotalOrder gives each reducer a range of keys, chosen from a sample of the
// input, so that the parts are in order one after another. Without it, keys are
// spread by their hash.
func (m Mapped[K, V]) TotalOrder() Mapped[K, V] {
	m.step.TotalOrder, m.partition = true, nil
	return m
}

// PartitionBy chooses each key's reducer, from 0 to reducers-1.
func (m Mapped[K, V]) PartitionBy(partition func(key K, reducers int) int) Mapped[K, V] {
	m.Step = m.calling(partition)
	m.step.TotalOrder, m.partition = false, partition
	return m
}

// Reducers fixes the number of reducers, whatever --reducers says.
func (m Mapped[K, V]) Reducers(count int) Mapped[K, V] {
	m.step.Reducers = count
	return m
}

// Reduce calls reducer for each key, in order. The values are streamed, so they
// can be ranged over only once, and only during the call. A [Buffer] keeps them.
func Reduce[K, V, K2, V2 any](m Mapped[K, V], reducer func(t *Task, key K, values iter.Seq[V], emit Emit[K2, V2]) error) Step[K2, V2] {
	s := newShuffled(m)
	return reduced(s, reducer, func(t *Task, input groups, emit Emit[K2, V2]) error {
		return s.eachKey(t.engine, input, func(key K, values iter.Seq[V]) error { return reducer(t, key, values, emit) })
	})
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
	}).calling(fold)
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

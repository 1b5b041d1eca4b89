package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// maxCombinedTop is the largest n for which [TopN] has a combiner, whose list of values must fit in one record.
const maxCombinedTop = 1000

// TopN gives the first n values of each key, in the order of compare, which is as for [slices.SortStableFunc].
// Values that tie stay in input order. A task holds up to 2n values of a key, and maps shuffle little more.
func TopN[K, V any](m Mapped[K, V], n int, compare func(a, b V) int) Step[K, V] {
	lists := reshaped(m, "TopN", func(emit Emit[K, []V]) Emit[K, V] {
		one := make([]V, 1)
		return func(key K, value V) {
			one[0] = value
			emit(key, one)
		}
	})
	lists.Step, lists.partition = lists.calling(compare), m.partition
	if lists.step.Description += fmt.Sprint(n); n < 0 {
		lists.err = cmp.Or(lists.err, BadInput("TopN cannot give %d values", n))
	}
	first := func(values []V) []V {
		slices.SortStableFunc(values, compare)
		return slices.Delete(values, min(n, len(values)), len(values))
	}
	// In every list, values that tie are in input order.
	merge := func(left, right []V) []V {
		if left = append(left, right...); len(left)/2 >= n {
			return first(left)
		}
		return left
	}
	if n <= maxCombinedTop {
		lists.combine = merge // Combine would take any floats in the values for sums, and keep the maps whole
	}
	return Reduce(lists, func(_ *Task, key K, lists iter.Seq[[]V], emit Emit[K, V]) error {
		var top []V
		for list := range lists {
			top = merge(top, list)
		}
		for _, value := range first(top) {
			emit(key, value)
		}
		return nil
	}).calling(compare)
}

// Distinct gives each different pair once. V too must be a type that a key may have. Pairs are
// spread over the reducers as a whole, so one key may have any number of values, in several parts.
func Distinct[K, V any](m Mapped[K, V]) Step[K, V] {
	pairs := reshaped(m, "Distinct", func(emit Emit[Pair[K, V], None]) Emit[K, V] {
		return func(key K, value V) { emit(Pair[K, V]{key, value}, None{}) }
	})
	if partition := m.partition; partition != nil {
		pairs.partition = func(pair Pair[K, V], reducers int) int { return partition(pair.Key, reducers) }
	}
	return Reduce(pairs.Combine(First), func(_ *Task, pair Pair[K, V], _ iter.Seq[None], emit Emit[K, V]) error {
		emit(pair.Key, pair.Value)
		return nil
	})
}

// reshaped returns the same maps with pairs of other types, and no partitioner. Each task calls adapt once.
func reshaped[K, V, K2, V2 any](m Mapped[K, V], caller string, adapt func(Emit[K2, V2]) Emit[K, V]) Mapped[K2, V2] {
	s := Step[K2, V2]{step: m.step, functions: m.functions, last: m.last, err: m.err, produce: func(t *Task, _ groups, emit Emit[K2, V2]) error {
		return m.produce(t, nil, adapt(emit))
	}}
	if s.step.Description += caller; m.combine != nil {
		s.err = cmp.Or(s.err, errors.New(caller+" has a combiner of its own, so it cannot follow Combine"))
	}
	return Mapped[K2, V2]{Step: s}
}

package jobs

import (
	"reflect"
	"sync"
	"time"

	"mrw/jobs/engine"
	"mrw/jobs/internal/closure"
	"mrw/jobs/internal/codec"
	"mrw/jobs/internal/heap"
	"mrw/jobs/internal/typeinfo"
	"mrw/shuffle"
)

// returnsOwnMemory reports whether a combiner's results can be held while it is called again. One that has a
// captured or a package-level variable may return a buffer of its own, and then overwrite it.
func returnsOwnMemory[V any](combine func(V, V) V) bool {
	if isAPI(combine) || typeinfo.IsCopiedByAssignment(reflect.TypeFor[V](), reflect.TypeFor[FloatSum](), reflect.TypeFor[time.Time]()) {
		return true
	}
	for _, variable := range closure.Variables(reflect.ValueOf(combine)) {
		if !typeinfo.IsCopiedByAssignment(variable.Type()) {
			return false
		}
	}
	code := reflect.ValueOf(combine).Pointer()
	uses, isKnown := usesGlobals.Load(code)
	if !isKnown {
		state, err := closure.StateOf([]any{combine})
		uses = err != nil || state.UsesGlobals() != nil
		usesGlobals.Store(code, uses)
	}
	return !uses.(bool)
}

// usesGlobals caches the answer for each combiner, by the address of its code, because examining one takes a tenth of a second.
var usesGlobals sync.Map

// combiner implements [shuffle.Combiner], for the values that meet only once they are sorted.
type combiner[V any] struct {
	combine       func(V, V) V
	copiesResults bool
	codec         codec.Codec[V] // not shared with the map, whose encoded bytes are still in use when a spill starts
	result        V
}

func newCombiner[V any](combine func(V, V) V) *combiner[V] {
	values, _ := codec.ForValue[V]() // the step has checked the type
	return &combiner[V]{combine: combine, copiesResults: !returnsOwnMemory(combine), codec: values}
}

func (c *combiner[V]) Start(first []byte) (err error) {
	c.result, err = c.codec.Decode(first)
	return err
}

func (c *combiner[V]) Add(next []byte) error {
	value, err := c.codec.Decode(next)
	if err != nil {
		return err
	} else if c.result = c.combine(c.result, value); c.copiesResults {
		return c.Start(c.Result())
	}
	return nil
}

func (c *combiner[V]) Result() []byte { return c.codec.Encode(c.result) }

// tableInSorter returns a table in memory that is borrowed from the sorter, and is returned if the table gives up.
func tableInSorter[V any](sorter *shuffle.Sorter, size int, combine func(V, V) V, sink func([]byte, V)) *shuffle.Table[V] {
	memory, giveBack := sorter.Lend(size)
	table := shuffle.NewTable(memory, combine, sink)
	table.OnGiveUp = giveBack
	return table
}

// heapTable is a [shuffle.Table] for values that hold pointers. They stay in Go's heap, and the table has their indexes.
// Only the collector knows how much a combiner has allocated, so the table gives up when that finds the heap filling.
type heapTable[V any] struct {
	task    *engine.Task
	indexes *shuffle.Table[uint32]
	sink    func(key []byte, value V)
	copier  *codec.Copier[V]

	pages []*[valuesPerPage]V // in pages, so that growing copies no values
	free  []uint32
}

const valuesPerPage = 64

func newHeapTable[V any](t *engine.Task, sorter *shuffle.Sorter, size int, combine func(V, V) V, sink func([]byte, V)) *heapTable[V] {
	h := &heapTable[V]{task: t, sink: sink, copier: codec.NewCopier[V]()}
	h.indexes = tableInSorter(sorter, size, func(left, right uint32) uint32 {
		result := h.at(left)
		*result = combine(*result, *h.at(right))
		h.release(right)
		return left
	}, func(key []byte, index uint32) {
		sink(key, *h.at(index))
		h.release(index)
	})
	return h
}

func (h *heapTable[V]) at(index uint32) *V { return &h.pages[index/valuesPerPage][index%valuesPerPage] }

func (h *heapTable[V]) release(index uint32) {
	*h.at(index) = *new(V)
	h.free = append(h.free, index)
}

func (h *heapTable[V]) add(key []byte, value V) {
	if heap.IsFilling() || h.indexes.HasGivenUp() {
		h.indexes.GiveUp()
		h.pages, h.free = nil, nil
		h.sink(key, value)
		return
	}
	if len(h.free) == 0 {
		for i := range uint32(valuesPerPage) {
			h.free = append(h.free, uint32(len(h.pages))*valuesPerPage+i)
		}
		h.pages = append(h.pages, new([valuesPerPage]V))
	}
	index := h.free[len(h.free)-1]
	h.free = h.free[:len(h.free)-1]
	held := h.at(index)
	*held = value
	if err := h.copier.Detach(held); err != nil {
		h.task.Abort(err)
	}
	h.indexes.Add(key, index)
}

package shuffle

import "unsafe"

// Table folds the values of equal keys as a map emits them, so that only
// distinct keys are sorted. V must hold no pointers. When the table is full it
// drains to its sink and starts again, so a key may come out more than once,
// always in the order in which its values went in.
//
// Hash aggregation is bound by cache misses, so pairs wait in batches while the memory that they need is fetched.
type Table[V any] struct {
	combine func(V, V) V
	sink    func(key []byte, value V)
	keys    keySet
	// While one batch fills, the slots of the second are being fetched, and the entries of the third.
	filling, hashed, located *pairBatch[V]

	added, drained, passed int64
	// OnGiveUp, if set, lets a table that finds few equal keys stop trying. It is called
	// when the table has been drained, and will not use its memory again.
	OnGiveUp func()
	passing  bool
}

type pairBatch[V any] struct {
	keyBatch
	values [tableBatch]V
}

// trialLength is how many pairs come between two looks at whether the table pays.
const trialLength = 1 << 19

// TableFits reports whether a table in this much memory can hold values of type V.
func TableFits[V any](memory int) bool {
	return memory >= 4*tableBatch*entrySizeFor(unsafe.Sizeof(*new(V)))
}

// NewTable returns a table in memory, for which [TableFits] must hold.
func NewTable[V any](memory Memory, combine func(V, V) V, sink func(key []byte, value V)) *Table[V] {
	t := &Table[V]{combine: combine, sink: sink, filling: new(pairBatch[V]), hashed: new(pairBatch[V]), located: new(pairBatch[V])}
	t.keys.init(memory, entrySizeFor(unsafe.Sizeof(*new(V))))
	return t
}

// Add folds value into the key's.
func (t *Table[V]) Add(key []byte, value V) {
	if t.passing {
		t.passed++
		t.sink(key, value)
		return
	}
	t.filling.values[t.filling.count%tableBatch] = value
	if isFull := t.filling.add(key); isFull {
		t.advanceOrGiveUp()
	}
}

func (t *Table[V]) advanceOrGiveUp() {
	trials := t.added / trialLength
	if t.advance(); t.added/trialLength > trials && t.OnGiveUp != nil && t.drained+int64(t.keys.count) >= t.added/8*7 {
		t.GiveUp() // sorting a few more pairs costs less than looking up all of them
	}
}

// advance moves every batch on by a stage.
func (t *Table[V]) advance() {
	t.keys.prefetchSlots(&t.filling.keyBatch)
	t.fold(t.located)
	t.located.reset()
	t.keys.guessEntries(&t.hashed.keyBatch)
	t.filling, t.hashed, t.located = t.located, t.filling, t.hashed
}

func (t *Table[V]) fold(b *pairBatch[V]) {
	t.added += int64(b.count)
	if !t.keys.makeRoom(&b.keyBatch) {
		clear(b.offsets[:])
		if t.drainEntries(); !t.keys.makeRoom(&b.keyBatch) { // for a key larger than the memory
			b.each(func(key []byte, i int) { t.sink(key, b.values[i]) })
			return
		}
	}
	base, combine, longKeys := t.keys.base(), t.combine, b.longKeys
	for i := range min(b.count, tableBatch) {
		head, entry := b.heads[i], unsafe.Add(base, b.offsets[i])
		if guess := (*keyHead)(entry); guess.lo != head.lo || guess.hi != head.hi || head.hi >= longTag {
			long := longKeys[:head.longLength()]
			offset, isNew := t.keys.find(head, long)
			if entry, longKeys = unsafe.Add(base, offset), longKeys[len(long):]; isNew {
				*(*V)(unsafe.Add(entry, keyHeadSize)) = b.values[i]
				continue
			}
		}
		value := (*V)(unsafe.Add(entry, keyHeadSize))
		*value = combine(*value, b.values[i])
	}
}

// Drain passes everything to the sink and leaves the table empty.
func (t *Table[V]) Drain() {
	if !t.passing {
		for range 3 {
			t.advance()
		}
		t.drainEntries()
	}
}

func (t *Table[V]) drainEntries() {
	t.drained += int64(t.keys.count)
	t.keys.takeEntries(func(key []byte, value unsafe.Pointer) { t.sink(key, *(*V)(value)) })
}

// GiveUp drains the table, which from then on passes every pair straight to its sink. OnGiveUp must be set.
func (t *Table[V]) GiveUp() {
	if t.Drain(); !t.passing {
		t.passing = true
		t.OnGiveUp()
	}
}

// Added is how many pairs the table has been given, once it has been drained.
func (t *Table[V]) Added() int64 { return t.added + t.passed }

// HasGivenUp reports whether the table has stopped folding.
func (t *Table[V]) HasGivenUp() bool { return t.passing }

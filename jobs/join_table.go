package jobs

import (
	"bytes"
	"hash/maphash"
)

// joinTable holds the encoded records of a join's right input, and finds those of a key in input order.
// It has no pointers for the collector to follow, and its size is known before it is filled.
type joinTable struct {
	data    []byte      // each record's key, and then its value
	entries []joinEntry // one for each record, after an empty one
	slots   []entryID   // a hash table with linear probing, of the first record of each key
	seed    maphash.Seed
}

type entryID uint32

const noEntry entryID = 0

// joinEntry is a record that starts where the one before it ends.
type joinEntry struct {
	keyEnd, end uint32
	next        entryID // the next record with the same key
}

// joinTableSize is what the driver has found out about a right input.
type joinTableSize struct {
	Records, Bytes int
	Fits           bool
}

func (s *joinTableSize) add(key, value []byte) {
	s.Records++
	s.Bytes += len(key) + len(value)
}

// total counts an entry and two slots for each record.
func (s joinTableSize) total() int { return s.Bytes + 20*s.Records }

func newJoinTable(size joinTableSize) *joinTable {
	return &joinTable{data: make([]byte, 0, size.Bytes), entries: make([]joinEntry, 1, 1+size.Records), seed: maphash.MakeSeed()}
}

func (t *joinTable) add(key, value []byte) error {
	t.data = append(append(t.data, key...), value...)
	t.entries = append(t.entries, joinEntry{keyEnd: uint32(len(t.data) - len(value)), end: uint32(len(t.data))})
	return nil
}

// index is called after the last add.
func (t *joinTable) index() {
	t.slots = make([]entryID, 2*len(t.entries))
	for id := entryID(len(t.entries) - 1); id != noEntry; id-- {
		slot := t.slot(t.key(id))
		t.entries[id].next, *slot = *slot, id
	}
}

// slot returns the slot that has a key, or else the free one where it belongs.
func (t *joinTable) slot(key []byte) *entryID {
	i := int(maphash.Bytes(t.seed, key) >> 32 * uint64(len(t.slots)) >> 32)
	for t.slots[i] != noEntry && !bytes.Equal(t.key(t.slots[i]), key) {
		if i++; i == len(t.slots) {
			i = 0
		}
	}
	return &t.slots[i]
}

func (t *joinTable) first(key []byte) entryID { return *t.slot(key) }

func (t *joinTable) next(id entryID) entryID { return t.entries[id].next }

func (t *joinTable) key(id entryID) []byte { return t.data[t.entries[id-1].end:t.entries[id].keyEnd] }

func (t *joinTable) value(id entryID) []byte { return t.data[t.entries[id].keyEnd:t.entries[id].end] }

package shuffle

import (
	"bytes"
	"math/bits"
	"math/rand/v2"
	"unsafe"
)

// keySet is the part of a [Table] that does not depend on the type of its values. Entries lie end to end
// in the order of their arrival, and a small index leads to them. So little memory is touched, frequent
// keys are close together, and growing rebuilds only the index.
//
//	entry = keyHead value [long key], padded to 8 bytes
//	slot  = 0 if it is empty | 6 bits of the key's hash, and the entry's offset / 8 in 26 bits
type keySet struct {
	slots     []uint32 // a power of two, probed linearly, and at most half full
	shift     uint     // turns a hash into an index
	entries   Memory   // they start with a keyHead that no key has, to which empty slots lead
	entrySize int      // without a long key
	count     int

	seed [2]uint64
}

const (
	offsetMask = 1<<26 - 1
	// The index starts small so that few keys stay in cache, and stops where a
	// larger one would only trade sorting for cache misses.
	minSlots = 1 << 12
	maxSlots = 1 << 23
)

func padded(size int) int { return (size + 7) &^ 7 }

func entrySizeFor(valueSize uintptr) int { return keyHeadSize + padded(max(int(valueSize), 1)) }

func (s *keySet) init(memory Memory, entrySize int) {
	most := min(1<<bits.Len(uint(len(memory)/4/4))/2, maxSlots)
	s.slots = viewAs[uint32](memory.Take(4 * most))
	s.entries, s.entrySize = memory[:keyHeadSize:min(len(memory), 8*offsetMask)], entrySize
	s.seed = [2]uint64{rand.Uint64(), rand.Uint64()}
	*s.headAt(0) = keyHead{hi: longTag}
	s.rebuildIndex(min(minSlots, most))
}

func (s *keySet) base() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s.entries)) }

func (s *keySet) headAt(offset int) *keyHead { return (*keyHead)(unsafe.Add(s.base(), offset)) }

func (s *keySet) hash(h keyHead) uint64 {
	upper, lower := bits.Mul64(h.lo^s.seed[0], h.hi^s.seed[1])
	return (upper ^ lower) * 0x9e3779b97f4a7c15
}

// makeRoom reports whether all keys of a batch can be inserted.
func (s *keySet) makeRoom(b *keyBatch) bool {
	if s.count+tableBatch > len(s.slots)/2 {
		if len(s.slots) == cap(s.slots) {
			return false
		}
		s.rebuildIndex(min(4*len(s.slots), cap(s.slots)))
	}
	return len(s.entries)+int(b.count)*(s.entrySize+8)+len(b.longKeys) <= cap(s.entries)
}

func (s *keySet) rebuildIndex(size int) {
	slots, shift := s.slots[:size], uint(64-bits.TrailingZeros(uint(size)))
	clear(slots)
	for offset := keyHeadSize; offset < len(s.entries); {
		head := *s.headAt(offset)
		hash := s.hash(head)
		at := int(hash >> (shift & 63))
		for slots[at] != 0 {
			at = (at + 1) & (size - 1)
		}
		slots[at] = uint32(hash)&^offsetMask | uint32(offset/8)
		offset += s.entrySize + padded(head.longLength())
	}
	s.slots, s.shift = slots, shift
}

// prefetchSlots hashes the keys of a batch, and has the processor fetch their slots into its cache.
func (s *keySet) prefetchSlots(b *keyBatch) {
	shift := s.shift & 63
	for i := range min(b.count, tableBatch) {
		b.offsets[i] = uint32(s.hash(b.heads[i])>>shift) * 4
	}
	prefetchAt(unsafe.Pointer(unsafe.SliceData(s.slots)), b.offsets[:b.count], 0)
}

// guessEntries reads the slots that prefetchSlots has fetched, and has the processor fetch the entries that they lead to.
func (s *keySet) guessEntries(b *keyBatch) {
	slots := s.slots
	for i := range min(b.count, tableBatch) {
		b.offsets[i] = slots[int(b.offsets[i]/4)&(len(slots)-1)] & offsetMask * 8 // the index may have changed its size
	}
	prefetchAt(s.base(), b.offsets[:b.count], uint32(min(s.entrySize+len(b.longKeys)/tableBatch-1, 64)))
}

// find returns the offset of a key's entry, which it makes if there is none. There must be room for that.
func (s *keySet) find(head keyHead, long []byte) (offset int, isNew bool) {
	hash, slots := s.hash(head), s.slots
	tag := uint32(hash) &^ offsetMask
	for at := int(hash >> (s.shift & 63)); ; at = (at + 1) & (len(slots) - 1) {
		if slots[at] == 0 {
			offset = s.appendEntry(head, long)
			slots[at] = tag | uint32(offset/8)
			return offset, true
		}
		offset = int(slots[at]&offsetMask) * 8
		if slots[at]&^offsetMask == tag && *s.headAt(offset) == head && (len(long) == 0 || bytes.Equal(s.entries[offset+s.entrySize:][:len(long)], long)) {
			return offset, false
		}
	}
}

func (s *keySet) appendEntry(head keyHead, long []byte) (offset int) {
	offset = len(s.entries)
	s.entries, s.count = s.entries[:offset+s.entrySize+padded(len(long))], s.count+1
	if *s.headAt(offset) = head; len(long) > 0 {
		copy(s.entries[offset+s.entrySize:], long)
	}
	return offset
}

// takeEntries empties the set.
func (s *keySet) takeEntries(visit func(key []byte, value unsafe.Pointer)) {
	short := new([keyHeadSize]byte)
	for offset := keyHeadSize; offset < len(s.entries); {
		head := *s.headAt(offset)
		visit(head.key(short, s.entries[offset+s.entrySize:]), unsafe.Add(s.base(), offset+keyHeadSize))
		offset += s.entrySize + padded(head.longLength())
	}
	s.entries, s.count = s.entries[:keyHeadSize], 0
	s.rebuildIndex(min(minSlots, cap(s.slots)))
}

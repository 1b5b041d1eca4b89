package shuffle

import (
	"encoding/binary"
	"hash/maphash"
)

// keyHead holds a key of up to 15 bytes, little-endian and with its length in the last byte. For a longer key,
// lo is its hash, and hi is longTag plus its length.
type keyHead struct{ lo, hi uint64 }

const (
	keyHeadSize = 16
	longTag     = 0xff << 56
)

var longKeySeed = maphash.MakeSeed()

func (h keyHead) longLength() int {
	if h.hi < longTag {
		return 0
	}
	return int(h.hi &^ longTag)
}

// key returns the bytes of a key. It writes a short one to short, and takes a long one from the start of long.
func (h keyHead) key(short *[keyHeadSize]byte, long []byte) []byte {
	if h.hi >= longTag {
		return long[:h.longLength()]
	}
	binary.LittleEndian.PutUint64(short[:], h.lo)
	binary.LittleEndian.PutUint64(short[8:], h.hi)
	return short[:h.hi>>56]
}

// keyBatch is keys that wait to be looked up in a [keySet].
type keyBatch struct {
	count    uint
	heads    [tableBatch]keyHead
	offsets  [tableBatch]uint32 // for each key, first the offset of its slot, and later that of the entry that is probably its own
	longKeys []byte             // end to end
}

const (
	tableBatch     = 32
	maxBatchedKeys = 8 << 10 // bytes of long keys, which only the last key may exceed
)

func (b *keyBatch) add(key []byte) (isFull bool) {
	head := &b.heads[b.count%tableBatch]
	b.count++
	if len(key) > maxShortKey {
		*head = keyHead{maphash.Bytes(longKeySeed, key), longTag | uint64(len(key))}
		b.longKeys = append(b.longKeys, key...)
		return b.count == tableBatch || len(b.longKeys) > maxBatchedKeys
	}
	lo, hi := loadPadded(key)
	*head = keyHead{lo, hi | uint64(len(key))<<56}
	return b.count == tableBatch
}

func (b *keyBatch) each(visit func(key []byte, pair int)) {
	short, longKeys := new([keyHeadSize]byte), b.longKeys
	for i, head := range b.heads[:b.count] {
		visit(head.key(short, longKeys), i)
		longKeys = longKeys[head.longLength():]
	}
}

func (b *keyBatch) reset() { b.count, b.longKeys = 0, b.longKeys[:0] }

package shuffle

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
)

// entry stands for a pair while it is sorted, so that the pair itself moves once.
type entry struct {
	prefix    prefix
	offset    uint32 // of the pair in the arena
	partition uint32
}

const (
	entryBytes = 16
	// Below this many entries, insertion beats another round of counting.
	insertionLimit = 24
	// The counts of this many buckets stay in the first-level cache.
	maxDigitBits = 11
	// Keys that agree this far are compared whole, which bounds the recursion.
	maxRadixDepth = 12 * prefixBytes
)

// arena holds pairs end to end, in the order in which they were added.
type arena []byte

func (a arena) key(e entry) []byte {
	pair := a[e.offset:]
	key, value, _ := pairBounds(pair)
	return pair[key:value]
}

// touchBatch is how many pairs are fetched from memory at a time.
const touchBatch = 32

// touch brings the pairs into the cache, at their start and reach bytes in. Each
// is a miss, and in a loop this short the misses all overlap.
func (a arena) touch(batch []entry, reach uint32) {
	var touched byte
	for _, e := range batch {
		touched += a[e.offset] + a[min(e.offset+reach, uint32(len(a)-1))]
	}
	keep(touched)
}

// keep stops the compiler from dropping loads whose only purpose is to warm the cache.
//
//go:noinline
func keep(byte) {}

// sort is a stable most-significant-digit radix sort. The keys of the entries
// agree in their first depth bytes, their prefixes start there, and spare is at
// least as long as entries.
func (a arena) sort(entries, spare []entry, depth int) {
	if len(entries) <= insertionLimit {
		a.sortFew(entries, spare, depth)
		return
	}
	var differing prefix
	for i := range entries {
		differing |= entries[i].prefix ^ entries[0].prefix
	}
	if differing == 0 {
		a.sortTies(entries, spare, depth)
		return
	}

	// The digit starts at the first bit that differs, and has about as many
	// values as there are entries.
	top := bits.Len64(uint64(differing))
	width := min(maxDigitBits, top, bits.Len(uint(len(entries)))-1)
	shift, mask := uint(top-width)&63, prefix(1)<<width-1
	var counts [1 << maxDigitBits]uint32
	for i := range entries {
		counts[entries[i].prefix>>shift&mask%prefix(len(counts))]++
	}
	startsFromCounts(counts[:mask+1])
	for _, e := range entries {
		next := &counts[e.prefix>>shift&mask%prefix(len(counts))]
		spare[*next] = e
		*next++
	}
	copy(entries, spare)

	var start uint32
	for _, end := range counts[:mask+1] {
		switch bucket := entries[start:end]; {
		case len(bucket) > insertionLimit:
			a.sort(bucket, spare, depth)
		case len(bucket) > 1:
			a.sortFew(bucket, spare, depth)
		}
		start = end
	}
}

func startsFromCounts(counts []uint32) {
	var start uint32
	for i, count := range counts {
		counts[i] = start
		start += count
	}
}

func (a arena) sortFew(entries, spare []entry, depth int) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].prefix > e.prefix; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
	for start, end := 0, 1; end <= len(entries); end++ {
		if end == len(entries) || entries[end].prefix != entries[start].prefix {
			if end-start > 1 {
				a.sortTies(entries[start:end], spare, depth)
			}
			start = end
		}
	}
}

// sortTies sorts entries whose prefixes are equal by the bytes that follow.
func (a arena) sortTies(entries, spare []entry, depth int) {
	if !entries[0].prefix.truncated() {
		return
	}
	if depth += prefixBytes; depth > maxRadixDepth {
		slices.SortFunc(entries, func(x, y entry) int {
			return cmp.Or(bytes.Compare(a.key(x)[depth:], a.key(y)[depth:]), cmp.Compare(x.offset, y.offset))
		})
		return
	}
	for batch := range slices.Chunk(entries, touchBatch) {
		a.touch(batch, uint32(depth))
		for i := range batch {
			batch[i].prefix = prefixOf(a.key(batch[i])[depth:])
		}
	}
	a.sort(entries, spare, depth)
}

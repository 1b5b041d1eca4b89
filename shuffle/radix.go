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
	// So many entries with equal prefixes are compared whole, as far as this is fetched ahead.
	fewTies  = 12
	tieReach = 48
	// The counts of this many buckets stay in the first-level cache.
	maxDigitBits = 11
	// Keys that agree this far are compared whole, which bounds the recursion.
	maxRadixDepth = 12 * prefixBytes
)

// arena holds pairs end to end, in the order in which they were added.
type arena []byte

func (a arena) key(e entry) []byte {
	pair := a[e.offset:]
	if pair[0]|pair[1] < 0x80 {
		return pair[2:][:pair[0]]
	}
	key, value, _ := pairBounds(pair)
	return pair[key:value]
}

// touchBatch is how many pairs are fetched from memory at a time.
const touchBatch = 32

// lookahead pairs are asked for at a time, while as many again are on their way.
const lookahead = 8

// ahead is for a loop over entries that has reached i.
func (a arena) ahead(entries []entry, i int, reach uint32) {
	if i%lookahead == 0 && i+2*lookahead < len(entries) {
		a.touch(entries[i+2*lookahead:min(i+3*lookahead, len(entries))], reach)
	}
}

// sort is stable. The keys of the entries agree in their first depth bytes, their
// prefixes start there, and spare is at least as long as entries.
func (a arena) sort(entries, spare []entry, depth int) {
	sortByPrefix(entries, spare)
	// Most ties are among a few entries, so they are collected until their misses can overlap.
	var small [touchBatch][]entry
	var count, waiting int
	settle := func() {
		for _, tied := range small[:count] {
			a.touch(tied, uint32(depth)+tieReach)
		}
		for _, tied := range small[:count] {
			a.sortFewTies(tied, depth+prefixBytes)
		}
		count, waiting = 0, 0
	}
	for start, end := 0, 1; start < len(entries); start, end = end, end+1 {
		for end < len(entries) && entries[end].prefix == entries[start].prefix {
			end++
		}
		switch tied := entries[start:end]; {
		case len(tied) == 1 || !tied[0].prefix.truncated():
		case len(tied) > fewTies:
			a.sortTies(tied, spare, depth+prefixBytes)
		default:
			small[count] = tied
			count++
			waiting += len(tied)
			if waiting >= touchBatch {
				settle()
			}
		}
	}
	settle()
}

// sortByPrefix is a stable most-significant-digit radix sort.
func sortByPrefix(entries, spare []entry) {
	if len(entries) <= insertionLimit {
		insertByPrefix(entries)
		return
	}
	var differing prefix
	for i := range entries {
		differing |= entries[i].prefix ^ entries[0].prefix
	}
	// A digit has about as many values as there are entries. Clearing counts for
	// the widest would be most of the work for a few.
	switch {
	case differing == 0:
	case len(entries) < 1<<8:
		var counts [1 << 7]uint32
		distribute(entries, spare, differing, counts[:1<<(bits.Len(uint(len(entries)))-1)])
	default:
		var counts [1 << maxDigitBits]uint32
		distribute(entries, spare, differing, counts[:1<<min(bits.Len(uint(len(entries)))-1, maxDigitBits)])
	}
}

// distribute sorts by the digit that starts at the first bit that differs, and then each bucket.
func distribute(entries, spare []entry, differing prefix, counts []uint32) {
	top := bits.Len64(uint64(differing))
	counts = counts[:min(len(counts), 1<<min(top, maxDigitBits))]
	shift, mask := uint(top-bits.TrailingZeros(uint(len(counts))))&63, prefix(len(counts)-1)
	for i := range entries {
		counts[entries[i].prefix>>shift&mask]++
	}
	startsFromCounts(counts)
	for _, e := range entries {
		next := &counts[e.prefix>>shift&mask]
		spare[*next] = e
		*next++
	}
	copy(entries, spare)

	var start uint32
	for _, end := range counts {
		if end-start > insertionLimit {
			sortByPrefix(entries[start:end], spare)
		} else if end-start > 1 {
			insertByPrefix(entries[start:end])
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

func insertByPrefix(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].prefix > e.prefix; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}

// sortFewTies compares whole keys, which for equal ones is far quicker than a round for each prefix.
func (a arena) sortFewTies(entries []entry, depth int) {
	var keys [fewTies][]byte
	for i, e := range entries {
		key, j := a.key(e)[depth:], i
		for ; j > 0 && bytes.Compare(keys[j-1], key) > 0; j-- {
			entries[j], keys[j] = entries[j-1], keys[j-1]
		}
		entries[j], keys[j] = e, key
	}
}

// sortTies sorts entries whose keys agree in their first depth bytes, and go on.
func (a arena) sortTies(entries, spare []entry, depth int) {
	if depth > maxRadixDepth {
		slices.SortFunc(entries, func(x, y entry) int {
			return cmp.Or(bytes.Compare(a.key(x)[depth:], a.key(y)[depth:]), cmp.Compare(x.offset, y.offset))
		})
		return
	}
	reach := uint32(depth) + prefixBytes + 2
	a.touch(entries[:min(2*lookahead, len(entries))], reach)
	for i := range entries {
		a.ahead(entries, i, reach)
		entries[i].prefix = prefixOf(a.key(entries[i])[depth:])
	}
	a.sort(entries, spare, depth)
}

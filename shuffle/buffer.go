package shuffle

import (
	"bytes"
	"slices"
	"sort"
)

// sortBuffer collects pairs until its memory is full. Pairs grow from the front
// and entries from the back, with room between for the sort's spare entries:
//
//	| pairs -> ...        | spare | <- entries |
type sortBuffer struct {
	pairs arena
	slots []entry // the same memory, seen as entries
	count int
}

func newSortBuffer(memory Memory) sortBuffer {
	memory = memory[:len(memory)/entryBytes*entryBytes]
	return sortBuffer{pairs: arena(memory[:0:len(memory)]), slots: viewAs[entry](memory)}
}

// extend moves to more memory that starts at the same place.
func (b *sortBuffer) extend(memory Memory) {
	larger := newSortBuffer(memory)
	copy(larger.slots[len(larger.slots)-b.count:], b.slots[len(b.slots)-b.count:])
	b.pairs, b.slots = larger.pairs[:len(b.pairs)], larger.slots
}

func (b *sortBuffer) fits(size int) bool {
	return len(b.pairs)+maxPairHeader+size+2*entryBytes*(b.count+1) <= cap(b.pairs)
}

func (b *sortBuffer) add(partition int, key, value []byte) {
	b.count++
	b.slots[len(b.slots)-b.count] = entry{prefixOf(key), uint32(len(b.pairs)), uint32(partition)}
	b.pairs = appendPair(b.pairs, key, value)
}

func (b *sortBuffer) reset() { b.pairs, b.count = b.pairs[:0], 0 }

// sorted returns the entries of each partition in key order.
func (b *sortBuffer) sorted(by Partitioning) [][]entry {
	entries, spare := b.slots[len(b.slots)-b.count:], b.slots[len(b.slots)-2*b.count:][:b.count]
	slices.Reverse(entries)
	partitions := make([][]entry, by.Count)

	if by.Of == nil { // ranges are cut after the sort, which spares each key a search
		b.pairs.sort(entries, spare, 0)
		for i, cut := range by.Cuts {
			end := sort.Search(len(entries), func(i int) bool { return bytes.Compare(b.pairs.key(entries[i]), cut) >= 0 })
			partitions[i], entries = entries[:end], entries[end:]
		}
		partitions[len(by.Cuts)] = entries
		return partitions
	}

	next := make([]uint32, by.Count)
	for i := range entries {
		next[entries[i].partition]++
	}
	startsFromCounts(next)
	for _, e := range entries {
		spare[next[e.partition]] = e
		next[e.partition]++
	}
	var start uint32
	for i, end := range next {
		partitions[i], start = spare[start:end], end
		b.pairs.sort(partitions[i], entries, 0)
	}
	return partitions
}

// gather passes the pairs of entries to sink, in order.
func (b *sortBuffer) gather(entries []entry, sink func(pair []byte)) {
	reach := uint32(min(len(b.pairs)/max(b.count, 1), 128))
	b.pairs.touch(entries[:min(2*lookahead, len(entries))], reach)
	for i, e := range entries {
		b.pairs.ahead(entries, i, reach)
		pair := b.pairs[e.offset:]
		_, _, end := pairBounds(pair)
		sink(pair[:end])
	}
}

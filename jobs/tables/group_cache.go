package tables

import (
	"encoding/binary"
	"slices"

	"mrw/jobs"
	"mrw/jobs/schema"
)

// groupCache is the mapper of group. It adds up the rows of recent groups itself, which is
// several times as fast as giving each row to a combiner.
type groupCache struct {
	keys       int // how many columns at the start of each row are its keys
	aggregates []aggregate

	slots   *[1 << slotBits]uint16 // a hash table with linear probing, of the entries' indexes plus one
	entries []cacheEntry
	values  []schema.Value // of all the entries
	tallies []tally
	size    int // in bytes, roughly
	hits    int
	// While bypass is positive, it counts down the rows that are emitted at once, as the cache has not been of use.
	bypass int

	key, encoded []byte
	tallied      schema.Row
	floats       []jobs.FloatSum
}

// cacheEntry is a group, with its keys and tallies, or one value of a --distinct in a group.
type cacheEntry struct {
	owner           entryOwner
	values, tallies int32 // the indexes at which its values and its tallies start
}

// entryOwner is zero for a group. For a value, it is the indexes of its group's entry and of its aggregate, each plus one.
type entryOwner struct{ group, aggregate uint16 }

const (
	cacheBytes   = 2 << 20
	slotBits     = 16 // for over twice as many slots as the entries that fit
	bytesOfEntry = 64
	bytesOfTally = 88
	bypassedRows = 1 << 20
)

func (c *groupCache) add(t *jobs.Task, row schema.Row, emit jobs.Emit[groupKey, partial]) error {
	if c.bypass > 0 {
		c.bypass--
		c.emitRow(row, emit)
		return nil
	}
	group := c.enter(entryOwner{}, row[:c.keys])
	tallies := c.tallies[c.entries[group].tallies:][:len(c.aggregates)]
	for i := range tallies {
		switch a, total := &c.aggregates[i], &tallies[i]; a.function {
		case countRows:
			total.count++
		case countDistinct:
			if !row[a.column].IsNull() {
				c.enter(entryOwner{uint16(group + 1), uint16(i + 1)}, row[a.column:a.column+1])
			}
		default:
			if n, isSmall := row[a.column].Int(); isSmall && a.function <= meanOf && total.addSmall(n) {
				total.count++
			} else {
				c.size += a.add(total, row)
			}
		}
	}
	if c.size <= cacheBytes {
		return nil
	} else if c.hits < 2*len(c.entries) {
		c.bypass = bypassedRows
	}
	return c.flush(t, emit)
}

// enter returns the index of an entry, which it makes if there is none.
func (c *groupCache) enter(owner entryOwner, values schema.Row) int {
	hash := uint64(owner.group)<<16 | uint64(owner.aggregate)
	for _, value := range values {
		hash = value.Hash(hash)
	}
	if c.slots == nil {
		c.slots = new([1 << slotBits]uint16)
	}
	at := uint16(hash >> (64 - slotBits))
	for ; c.slots[at] != 0; at++ {
		i := int(c.slots[at] - 1)
		if entry := &c.entries[i]; entry.owner == owner && areEqual(values, c.values[entry.values:]) {
			c.hits++
			return i
		}
	}
	c.entries = append(c.entries, cacheEntry{owner, int32(len(c.values)), int32(len(c.tallies))})
	c.slots[at], c.size = uint16(len(c.entries)), c.size+bytesOfEntry
	for _, value := range values {
		c.values, c.size = append(c.values, value.Clone()), c.size+value.Size()
	}
	if owner == (entryOwner{}) {
		c.tallies = slices.Grow(c.tallies, len(c.aggregates))[:len(c.tallies)+len(c.aggregates)]
		c.size += len(c.aggregates) * bytesOfTally
	}
	return len(c.entries) - 1
}

func areEqual(values, held []schema.Value) bool {
	for i, value := range values {
		if !schema.Equal(value, held[i]) {
			return false
		}
	}
	return true
}

func (c *groupCache) flush(_ *jobs.Task, emit jobs.Emit[groupKey, partial]) error {
	for _, entry := range c.entries {
		if entry.owner == (entryOwner{}) {
			c.emitTallies(c.keyOf(c.values[entry.values:]), c.tallies[entry.tallies:], emit)
		} else {
			c.emitValue(c.keyOf(c.values[c.entries[entry.owner.group-1].values:]), int(entry.owner.aggregate-1), c.values[entry.values], emit)
		}
	}
	clear(c.values)
	clear(c.tallies)
	c.slots, c.entries, c.values, c.tallies, c.size, c.hits = nil, c.entries[:0], c.values[:0], c.tallies[:0], 0, 0
	return nil
}

// emitRow emits a row without caching it. The cache must be empty, because its first tallies are used as scratch space.
func (c *groupCache) emitRow(row schema.Row, emit jobs.Emit[groupKey, partial]) {
	key, tallies := c.keyOf(row), c.tallies[:len(c.aggregates)]
	var onlyValues bool // every aggregate has emitted a value of --distinct, so the reducer learns of the group without its tallies
	for i := range tallies {
		if a := &c.aggregates[i]; a.function == countDistinct && !row[a.column].IsNull() {
			c.emitValue(key, i, row[a.column], emit)
			onlyValues = i == 0 || onlyValues
		} else {
			a.add(&tallies[i], row)
			onlyValues = false
		}
	}
	if !onlyValues {
		c.emitTallies(key, tallies, emit)
		clear(tallies)
	}
}

func (c *groupCache) keyOf(values []schema.Value) string {
	c.key = c.key[:0]
	for _, value := range values[:c.keys] {
		c.key = value.AppendKey(c.key)
	}
	return string(c.key)
}

func (c *groupCache) emitTallies(key string, tallies []tally, emit jobs.Emit[groupKey, partial]) {
	c.tallied, c.floats = c.tallied[:0], c.floats[:0]
	for i := range c.aggregates {
		c.tallied, c.floats = c.aggregates[i].appendTally(c.tallied, c.floats, &tallies[i])
	}
	c.encoded, _ = c.tallied.AppendBinary(c.encoded[:0])
	emit(groupKey{Group: key}, partial{string(c.encoded), c.floats})
}

func (c *groupCache) emitValue(key string, aggregate int, value schema.Value, emit jobs.Emit[groupKey, partial]) {
	c.encoded = value.AppendKey(binary.BigEndian.AppendUint16(c.encoded[:0], uint16(aggregate)))
	emit(groupKey{Group: key, Order: string(c.encoded)}, partial{})
}

// aggregateIn returns the index with which the Order of a [groupKey] starts.
func aggregateIn(order string) int { return int(order[0])<<8 | int(order[1]) }

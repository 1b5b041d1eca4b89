package streaming

import (
	"bufio"
	"encoding/binary"
	"math"
	"strconv"

	"mrw/jobs/engine"
	"mrw/jobs/internal/records"
	"mrw/jobs/subprocess"
	"mrw/shuffle"
)

// runMapper starts the mapper anew for each file of the split, so that its environment names the right one.
func (c *config) runMapper(dir *subprocess.Dir, out emit) error {
	t, each := dir.Task, c.mapOutput.into(counted(dir.Task, out))
	if c.mapper == nil {
		return t.ReadSplit(func(in records.Input) error { return c.input.read(t, in, true, counted(t, out)) })
	} else if c.input.combined {
		return c.run(dir, "mapper", c.mapper, nil, each, func(stdin *commandInput) error {
			stdin = stdin.paced(t)
			return t.ReadSplit(func(in records.Input) error { return c.input.feed(t, in, stdin) })
		})
	}
	return t.ReadSplit(func(in records.Input) error {
		piece := Properties{
			"mapreduce.map.input.file":   in.File.String(),
			"mapreduce.map.input.start":  strconv.FormatInt(in.Offset, 10),
			"mapreduce.map.input.length": strconv.FormatInt(in.Length, 10),
		}
		return c.run(dir, "mapper", c.mapper, piece, each, func(stdin *commandInput) error { return c.input.feed(t, in, stdin.paced(t)) })
	})
}

func (c *config) mapToPart(t *engine.Task, part *bufio.Writer) error {
	return subprocess.InDir(t, c.shipped, func(dir *subprocess.Dir) error { return c.runMapper(dir, c.output(part)) })
}

func (c *config) mapToShuffle(t *engine.Task, space *shuffle.Workspace, by shuffle.Partitioning) (sorter *shuffle.Sorter, err error) {
	var batchMemory shuffle.Memory
	if c.combiner != nil {
		batchMemory = space.Memory.Take(len(space.Memory) / 4)
	}
	tableBytes := min(len(space.Memory)/8, maxAggregateTable)
	encode, by := c.encoder(by)
	sorter = shuffle.NewSorter(space, by, nil)
	sort := encode(func(key, value []byte) error {
		sorter.Add(key, value)
		return sorter.Err()
	})
	return sorter, subprocess.InDir(t, c.shipped, func(dir *subprocess.Dir) error {
		// Under a comparator, different keys may be interleaved, and each run of one is aggregated by itself.
		if c.aggregate && c.orderFields == nil && t.MayCombine() {
			table := newAggregateTable(tableBytes, sort)
			if err := c.runMapper(dir, measured(t, table.add)); err != nil {
				return err
			}
			return table.flush()
		} else if c.combiner == nil || !t.MayCombine() {
			return c.runMapper(dir, measured(t, sort))
		}
		pending := newCombinerBuffer(batchMemory, func(sorted func(emit) error) error {
			return c.run(dir, "combiner", c.combiner, nil, c.mapOutput.into(sort), func(stdin *commandInput) error {
				return sorted(c.decoder(stdin.lines(c.reduceInputSeparator)))
			})
		})
		if err := c.runMapper(dir, measured(t, encode(pending.add))); err != nil {
			return err
		}
		return pending.flush()
	})
}

// encoder turns pairs into what the shuffle sorts, and partitions that. Under a comparator,
// keys that compare equal may differ, and go to different partitions, so the shuffle's pair is
//
//	key:   partition:uint32 order
//	value: keySize:uvarint key value
func (c *config) encoder(by shuffle.Partitioning) (func(emit) emit, shuffle.Partitioning) {
	if count := by.Count; c.partitionFields != nil && count > 1 {
		by.Of = func(key []byte) int { return c.partitionFields.partition(key, count) }
	} else if c.offsetKeys && count > 1 {
		by.Of = func(key []byte) int {
			offset, _ := strconv.ParseInt(string(key), 10, 64) // as inputFormat.read wrote it
			return int(offset&math.MaxInt32) % count
		}
	}
	if c.orderFields == nil {
		return func(out emit) emit { return out }, by
	}
	partitionOf := func([]byte) int { return 0 }
	if by.Count > 1 {
		partitionOf, by.Of = by.Of, func(key []byte) int { return int(binary.BigEndian.Uint32(key)) }
	}
	return func(out emit) emit {
		var order, both []byte
		return func(key, value []byte) error {
			order = c.orderFields.appendOrder(binary.BigEndian.AppendUint32(order[:0], uint32(partitionOf(key))), key)
			both = append(append(binary.AppendUvarint(both[:0], uint64(len(key))), key...), value...)
			return out(order, both)
		}
	}, by
}

func (c *config) decoder(out emit) emit {
	if c.orderFields == nil {
		return out
	}
	return func(_, both []byte) error {
		size, n := binary.Uvarint(both)
		return out(both[n:n+int(size)], both[n+int(size):])
	}
}

func (c *config) reduce(t *engine.Task, groups *shuffle.Groups, part *bufio.Writer) error {
	key, more := groups.NextKey()
	if !more {
		return nil // Hadoop would discard what the reducer wrote
	}
	pairs := func(out emit) error {
		for out = c.decoder(out); more && t.StartGroup(key); key, more = groups.NextKey() {
			for value, ok := groups.NextValue(); ok; value, ok = groups.NextValue() {
				t.Progress.Report()
				if err := out(key, value); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return subprocess.InDir(t, c.shipped, func(dir *subprocess.Dir) error {
		switch write := counted(t, c.output(part)); {
		case c.aggregate:
			return aggregate(pairs, write)
		case c.reducer == nil:
			return pairs(write)
		default:
			return c.run(dir, "reducer", c.reducer, nil, c.reduceOutput.into(write), func(stdin *commandInput) error {
				return pairs(stdin.paced(t).lines(c.reduceInputSeparator))
			})
		}
	})
}

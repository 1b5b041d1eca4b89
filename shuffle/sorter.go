package shuffle

import (
	"cmp"
	"errors"
	"os"

	"github.com/dustin/go-humanize"

	"mrw/wire"
)

// Sorter turns a map's pairs into its output file. Its first error sticks.
type Sorter struct {
	// Once it has finished, these are the size of the pairs that were added, with their lengths, and the number in its output.
	AddedBytes, Written int64

	space       *Workspace
	by          Partitioning
	combine     Combiner
	limit       int
	writeBuffer Memory
	memory      Memory // the buffer's, and the merge's once the buffer is done
	buffer      sortBuffer
	spills      [][]extent // by spill, then by partition
	err         error
}

// NewSorter returns a sorter that works in the rest of the workspace's memory.
// Combine may be nil.
func NewSorter(space *Workspace, by Partitioning, combine Combiner) *Sorter {
	s := &Sorter{space: space, by: by, combine: combine, limit: space.RecordLimit}
	s.writeBuffer = space.Memory.Take(writeBufferSize)
	s.memory = space.Memory.Take(len(space.Memory))
	s.buffer = newSortBuffer(s.memory)
	return s
}

// Lend gives away the end of the sorter's memory until giveBack is called. It must come before Add.
func (s *Sorter) Lend(size int) (lent Memory, giveBack func()) {
	kept := (len(s.memory) - size) &^ 63
	s.buffer = newSortBuffer(s.memory[:kept])
	return s.memory[kept:], func() { s.buffer.extend(s.memory) }
}

// Add copies a pair into the sorter.
func (s *Sorter) Add(key, value []byte) {
	size := len(key) + len(value)
	if size > s.limit {
		s.err = cmp.Or(s.err, pairTooLarge(size, s.limit))
		return
	}
	if !s.buffer.fits(size) {
		s.spill()
	}
	partition := 0
	if s.by.Of != nil {
		partition = s.by.Of(key)
	}
	s.buffer.add(partition, key, value)
}

func pairTooLarge(size, limit int) error {
	return wire.Errorf(wire.ErrInvalid, "a key and value of %s pass the record limit of %s",
		humanize.IBytes(uint64(size)), humanize.IBytes(uint64(limit)))
}

// Err returns the error that will make Finish fail, if there is one already.
func (s *Sorter) Err() error { return s.err }

func (s *Sorter) spill() {
	if s.err == nil {
		s.err = s.space.appendToSpool(s.writeBuffer, func(out *blockWriter) error {
			extents, err := s.writeBuffered(out)
			s.spills = append(s.spills, extents)
			return err
		})
	}
	s.buffer.reset()
}

// FitsIn reports whether the output is sure to take no more than size bytes, unless a combiner makes values larger.
func (s *Sorter) FitsIn(size int64) bool {
	pairs := int64(len(s.buffer.pairs))
	blocks := 2*pairs/blockTarget + int64(s.by.Count) + 1
	return len(s.spills) == 0 && indexEnd(s.by.Count)+pairs+blocks*(blockHeaderSize+8) <= size
}

// Finish writes the output file and returns the digest of its content.
func (s *Sorter) Finish(path string) (wire.Digest, error) {
	write := s.writeBuffered
	if len(s.spills) > 0 {
		s.spill()
		write = s.writeSpilled
	}
	if s.err != nil {
		return 0, s.err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	out := newBlockWriter(file, indexEnd(s.by.Count), s.writeBuffer, s.space.Alive)
	extents, err := write(out)
	if err == nil {
		out.flush()
		out.write(encodeBlockStarts(out.starts))
		_, err = file.WriteAt(encodeIndex(extents), 0)
	}
	s.Written = out.pairs
	// There is no sync: a worker that restarts forgets its map outputs.
	return out.digest, cmp.Or(err, out.err, file.Close())
}

func (s *Sorter) writeBuffered(out *blockWriter) ([]extent, error) {
	s.AddedBytes += int64(len(s.buffer.pairs))
	partitions := s.buffer.sorted(s.by)
	return s.writePartitions(out, func(partition int, sink func([]byte)) error {
		s.buffer.gather(partitions[partition], sink)
		return nil
	})
}

func (s *Sorter) writeSpilled(out *blockWriter) ([]extent, error) {
	return s.writePartitions(out, func(partition int, sink func([]byte)) error {
		var segments []segment
		for _, spill := range s.spills {
			segments = append(segments, segment{extent: spill[partition], spool: s.space.spool})
		}
		merged, err := s.space.merge(segments, s.memory)
		if err != nil {
			return err
		}
		return merged.drain(sink)
	})
}

// writePartitions writes one segment for each partition, from the sorted pairs
// that source gives.
func (s *Sorter) writePartitions(out *blockWriter, source func(partition int, sink func([]byte)) error) ([]extent, error) {
	fold := combiningWriter{combiner: s.combine, limit: s.limit, out: out}
	sink := out.add
	if s.combine != nil {
		sink = fold.add
	}
	extents := make([]extent, s.by.Count)
	for partition := range extents {
		err := source(partition, sink)
		fold.endRun()
		if err := errors.Join(err, fold.err, out.err); err != nil {
			return nil, err
		}
		extents[partition] = out.endSegment()
	}
	return extents, nil
}

package shuffle

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"sort"

	"golang.org/x/sys/unix"

	"mrw/wire"
)

// rangeReader gives the pairs of a segment that are within a range of keys, as a segment of their own: the blocks
// at both ends are cut and sealed anew, and those between are passed on as they are.
type rangeReader struct {
	io.Reader
	extent // with no offset
	file   outputFile
}

// openRange finds a range of one partition's keys in a map's output. The caller closes the file.
func openRange(path string, partition int, keys wire.Range) (rangeReader, error) {
	file, place, err := openSegment(path, partition, nil)
	if err != nil {
		return rangeReader{}, err
	}
	search := &blockSearch{file: file, segment: place}
	search.readStarts()
	var head, tail []byte
	from, to := place.Offset, place.Offset+place.Length
	if keys.From != "" {
		head, from = search.cut(keys.From, from, keys, true)
	}
	if keys.To != "" {
		tail, to = search.cut(keys.To, from, keys, false)
	}
	if search.err != nil {
		file.close()
		return rangeReader{}, wire.Errorf(wire.ErrCorrupt, "partition %d cannot be searched: %v", partition, search.err)
	}
	return rangeReader{
		Reader: io.MultiReader(bytes.NewReader(head), io.NewSectionReader(file, from, to-from), bytes.NewReader(tail)),
		extent: extent{Length: int64(len(head)+len(tail)) + to - from, LargestBlock: place.LargestBlock}, file: file,
	}, nil
}

// blockSearch finds keys among the blocks of one segment. Its first error sticks.
//
// The list of starts has no checksum. It only suggests where to look: what is left out is always
// before or after a block that has been verified.
type blockSearch struct {
	file          outputFile
	segment       extent
	list, entries int64 // the offset and the length of the file's list of starts
	block         []byte
	err           error
}

func (s *blockSearch) readAt(p []byte, offset int64) {
	if s.err == nil {
		_, s.err = s.file.ReadAt(p, offset)
	}
}

func (s *blockSearch) number(offset int64) int64 {
	var word [8]byte
	s.readAt(word[:], offset)
	return int64(binary.LittleEndian.Uint64(word[:]))
}

func (s *blockSearch) readStarts() {
	var stat unix.Stat_t
	s.err = unix.Fstat(int(s.file), &stat)
	s.entries = min(max(s.number(stat.Size-8), 0), stat.Size/8-1, math.MaxInt32)
	s.list = stat.Size - 8*(s.entries+1)
}

// smallBlock is the size of the largest block that can have several pairs.
const smallBlock = 2 * blockTarget

// load verifies the block at an offset, and returns where it ends. Of a block that is not
// small, and so has one pair, it keeps only the beginning.
func (s *blockSearch) load(offset int64) (end int64) {
	header := uint64(s.number(offset))
	size, sum := int64(uint32(header)), crc32.New(castagnoli)
	if end = offset + blockHeaderSize + size; size == 0 || end > s.segment.Offset+s.segment.Length {
		s.err = cmp.Or(s.err, errBlockSize)
		return end
	}
	s.block = slices.Grow(s.block[:0], smallBlock)[:min(size, smallBlock)]
	s.readAt(s.block, offset+blockHeaderSize)
	sum.Write(s.block)
	if rest := size - int64(len(s.block)); rest > 0 && s.err == nil {
		_, s.err = io.Copy(sum, io.NewSectionReader(s.file, end-rest, rest))
	}
	if sum.Sum32() != uint32(header>>32) {
		s.err = cmp.Or(s.err, errBlockChecksum)
	}
	return end
}

// firstKey returns enough of the loaded block's first key to compare it with any position.
func (s *blockSearch) firstKey() []byte {
	size, n := binary.Uvarint(s.block)
	_, m := binary.Uvarint(s.block[max(n, 0):])
	key := s.block[max(n, 0)+max(m, 0):]
	return key[:min(size, uint64(len(key)))]
}

// cut finds the last block, from an offset on, whose first key is before a position. It returns those of the block's
// pairs that are within keys, and the offset of the block's end if after is set, or otherwise that of its start.
func (s *blockSearch) cut(at wire.Position, from int64, keys wire.Range, after bool) (kept []byte, offset int64) {
	last, end := int64(-1), s.segment.Offset+s.segment.Length
	startsBefore := func(start int64) bool {
		s.load(start)
		return s.err == nil && string(s.firstKey()) < string(at)
	}
	sort.Search(int(s.entries), func(i int) bool {
		start := s.number(s.list + 8*int64(i))
		if start >= from && start < end && startsBefore(start) {
			last = start
		}
		return start >= from && start != last
	})
	for next := from; ; last = next { // this loop ends at once, unless the list of starts is damaged
		if last >= 0 {
			next = s.load(last)
		}
		if next >= end || !startsBefore(next) {
			break
		}
	}
	if last < 0 {
		return nil, from
	}
	switch next := s.load(last); {
	case next-last > blockHeaderSize+smallBlock: // its one pair is before the position
		return nil, next
	case after:
		return s.pairsWithin(keys), next
	default:
		return s.pairsWithin(keys), last
	}
}

// pairsWithin makes a block of some of the loaded one's pairs. It returns nil if there are none.
func (s *blockSearch) pairsWithin(keys wire.Range) []byte {
	block := make([]byte, blockHeaderSize)
	for rest := s.block; len(rest) > 0 && s.err == nil; {
		key, value, end := pairBounds(rest)
		if end == 0 {
			s.err = errPairSize
		} else if isWithin(rest[key:value], keys) {
			block = append(block, rest[:end]...)
		}
		rest = rest[end:]
	}
	if len(block) == blockHeaderSize {
		return nil
	}
	putBlockHeader(block, block[blockHeaderSize:])
	return block
}

func isWithin(key []byte, keys wire.Range) bool {
	return string(key) >= string(keys.From) && (keys.To == "" || string(key) < string(keys.To))
}

package engine

import (
	"cmp"
	"maps"
	"slices"

	"mrw/store"
	"mrw/wire"
)

const (
	// Opening a file costs about as much as reading this much of it.
	fileOverhead = 32 << 10
	// A larger file is worth a map of its own, which can run where the file is.
	maxSmallFile = 512 << 10
)

var errTooManyMaps = wire.Errorf(wire.ErrInvalid, "the input needs more than %d maps: raise --split-size", wire.MaxMaps)

// splitRows makes splits of nearly equal length.
func splitRows(rows, most int64) ([]wire.Split, error) {
	count := ceilDiv(rows, most)
	if count > wire.MaxMaps {
		return nil, errTooManyMaps
	}
	var splits []wire.Split
	for first := int64(0); first < rows; count-- {
		length := ceilDiv(rows-first, count)
		splits = append(splits, wire.Split{Pieces: []wire.Piece{{Offset: first, Length: length}}})
		first += length
	}
	return splits, nil
}

// splitter cuts large files and packs small neighbours, keeping input order.
type splitter struct {
	splits []wire.Split
	room   int64               // in the last split, if that holds small files
	held   map[wire.Host]int64 // how much of the last split each worker has
}

// splitFiles keeps each split within a block, so that one worker has all of it,
// unless the user has asked for a size that is larger.
func splitFiles(files []store.Entry, size int64, asked bool) ([]wire.Split, error) {
	s := splitter{held: map[wire.Host]int64{}}
	for _, file := range files {
		stretch, most := file.Size, size
		if file.Layout != nil && (size <= file.Layout.BlockSize || !asked) {
			stretch, most = file.Layout.BlockSize, min(size, file.Layout.BlockSize)
		}
		switch cost := file.Size + fileOverhead; {
		case file.Size == 0:
		case cost <= min(most/4, maxSmallFile):
			if cost > s.room {
				s.start(size)
			}
			s.add(file, 0, file.Size)
			s.room -= cost
		case int64(len(s.splits))+ceilDiv(file.Size, most) > wire.MaxMaps:
			return nil, errTooManyMaps
		default:
			for offset := int64(0); offset < file.Size; {
				length := min(most, stretch-offset%stretch, file.Size-offset)
				s.start(0)
				s.add(file, offset, length)
				offset += length
			}
		}
	}
	s.settle()
	return s.splits, nil
}

func (s *splitter) start(room int64) {
	s.settle()
	s.splits, s.room = append(s.splits, wire.Split{}), room
}

func (s *splitter) add(file store.Entry, offset, length int64) {
	last := &s.splits[len(s.splits)-1]
	last.Pieces = append(last.Pieces, pieceOf(file, offset, length))
	for end := offset + length; file.Layout != nil && offset < end; {
		index := offset / file.Layout.BlockSize
		next := min((index+1)*file.Layout.BlockSize, end)
		for _, replica := range file.Layout.Blocks[index] {
			if !replica.Corrupt {
				s.held[replica.Host] += next - offset
			}
		}
		offset = next
	}
}

// settle gives the last split its hosts: the workers that have at least half of it.
func (s *splitter) settle() {
	if len(s.held) == 0 {
		return
	}
	last := &s.splits[len(s.splits)-1]
	hosts := slices.SortedFunc(maps.Keys(s.held), func(a, b wire.Host) int { return cmp.Compare(a.Worker, b.Worker) })
	half := ceilDiv(last.Length(), 2)
	last.Hosts = slices.DeleteFunc(hosts, func(host wire.Host) bool { return s.held[host] < half })
	clear(s.held)
}

func pieceOf(file store.Entry, offset, length int64) wire.Piece {
	return wire.Piece{File: file.Path, Offset: offset, Length: length, FileSize: file.Size, Modified: file.Modified.UnixNano()}
}

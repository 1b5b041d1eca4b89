package shuffle

import (
	"slices"

	"github.com/dustin/go-humanize"

	"mrw/wire"
)

// merge returns the pairs of the segments in key order, and of equal keys the
// one from the earlier segment first. If there are too many to read at once,
// some are merged to the spool beforehand: always neighbours, which keeps that
// order, and no more than it takes.
func (w *Workspace) merge(segments []segment, memory Memory) (*tournament, error) {
	segments = slices.DeleteFunc(segments, func(s segment) bool { return s.Length == 0 })
	writeBuffer := memory.Take(writeBufferSize)
	for next := 0; w.fitting(segments, len(memory)) < len(segments); next++ {
		if next >= len(segments)-1 {
			next = 0 // another pass
		}
		count := w.fitting(segments[next:], len(memory))
		if count < 2 {
			return nil, wire.Errorf(wire.ErrInvalid, "%s of memory cannot merge records this large: give every worker the same --memory",
				humanize.IBytes(uint64(len(memory))))
		}
		if surplus := len(segments) - w.fanIn; surplus > 0 {
			count = min(count, surplus+1)
		}
		var merged extent
		err := w.appendToSpool(writeBuffer, func(out *blockWriter) error {
			err := newTournament(segments[next:next+count], memory).drain(out.add)
			merged = out.endSegment()
			return err
		})
		if err != nil {
			return nil, err
		}
		segments = slices.Replace(segments, next, next+count, segment{extent: merged, spool: w.spool})
	}
	return newTournament(segments, memory), nil
}

// fitting is how many of the first segments can be read at once.
func (w *Workspace) fitting(segments []segment, memory int) int {
	for i := range segments {
		memory -= segments[i].bufferSize()
		if memory < 0 || i == w.fanIn {
			return i
		}
	}
	return len(segments)
}

package engine

import (
	"errors"
	"io"

	"mrw/jobs/internal/records"
	"mrw/jobs/internal/sequence"
	"mrw/wire"
)

// A run is the records between two sync markers.
//
// sampledRunBytes bounds how much of a run is read for a sample of keys. It is more than Hadoop puts in a block.
const sampledRunBytes = 2 << 20

// SequenceReader visits the pairs of SequenceFiles, which are valid until visit returns. Its source must be
// binary and columnar, because a map can stop only at a sync marker, as between row groups.
func (t *Task) SequenceReader(visit func(key, value *sequence.Datum) error) ReadPiece {
	var sampledFile wire.Path
	var sampledTo int64
	return func(in records.Input) error {
		if in.Sampling { // a window stands for the next run that has not been sampled, since few runs start in one
			if in.File != sampledFile {
				sampledFile, sampledTo = in.File, 0
			}
			if sampledTo > 0 || in.Offset > sampledRunBytes {
				in.Offset = max(in.Offset, sampledTo)
			} else {
				in.Offset = 0
			}
			in.Length = in.FileSize - in.Offset
		}
		t.InRows, t.InText = false, false
		r, err := sequence.Open(in)
		for run, size := int64(NoOffset), 0; err == nil; {
			t.Offset = NoOffset
			if err = r.Next(); err != nil {
				break
			} else if in.Sampling && run != NoOffset && (r.Run != run || size > sampledRunBytes) {
				return nil
			} else if r.Run != run {
				run, sampledTo = r.Run, r.Run+1
				if err := t.StartRowGroup(run); err != nil {
					return err
				}
			}
			t.AdvanceTo(r.Offset)
			t.StartRow(r.Offset)
			if in.Sampling {
				size += len(r.Key.Bytes) + len(r.Value.Bytes) + 8
			}
			if err := visit(&r.Key, &r.Value); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}
}

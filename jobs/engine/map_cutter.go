package engine

import (
	"cmp"

	"mrw/jobs/internal/records"
	"mrw/wire"
)

// mapCutter follows a map through its split, and finds where the rest can be cut.
type mapCutter struct {
	stepTask
	source     Source
	start, end int64      // the attempt's range, as offsets in the split
	piece      wire.Piece // the one that is being read
	pieceAt    int64      // its offset in the split
	afterEmpty bool       // the piece before it is an empty file, which has the same offset in the split
	// offset is the next record's in the piece's file, or NoOffset if it is not known.
	offset int64
}

func newMapCutter(t stepTask) *mapCutter {
	c := &mapCutter{stepTask: t, source: t.step.Sources[t.Split.Source], start: t.Range.From.Offset()}
	t.Progress.Refresh()
	c.end, c.pieceAt = cmp.Or(t.Range.To.Offset(), t.Split.Length()), c.start
	return c
}

// enter moves on to the next piece. It returns [ErrEnough] if the map is to stop before that.
func (c *mapCutter) enter(piece wire.Piece) error {
	c.afterEmpty = c.piece.File != "" && c.piece.Length == 0
	c.piece, c.pieceAt, c.offset = piece, c.pieceAt+c.piece.Length, piece.Offset
	c.inexactOffsets = records.IsCompressed(piece.File) && piece.Offset > 0
	if c.pieceAt == c.start {
		return nil
	} else if c.Split.Merged {
		if err := c.checkState(); err != nil {
			return err
		}
	}
	if c.divideIfAsked(c) {
		return ErrEnough
	}
	return nil
}

// hasFileOffsets reports whether the offsets of the piece's records are places in its file.
func (c *mapCutter) hasFileOffsets() bool {
	return !c.source.Whole && !records.IsCompressed(c.piece.File)
}

// read is told of each read of the piece's file, on any goroutine. It is the only sign of progress in some files.
func (c *mapCutter) read(offset int64) {
	if c.Progress.Report(); !c.hasFileOffsets() && offset >= c.piece.Offset { // and not a look at the file's head
		c.advance(offset)
	}
}

func (c *mapCutter) advance(offset int64) {
	c.Progress.advance(mapReadShare * c.fractionAt(offset))
	c.Progress.pace.reach(c.fractionAt(offset))
}

// mapReadShare is the part of a map's progress that reading stands for.
const mapReadShare = 0.9

func (c *mapCutter) fractionAt(offset int64) float64 {
	return float64(c.pieceAt-c.start+min(max(offset-c.piece.Offset, 0), c.piece.Length)) / float64(max(c.end-c.start, 1))
}

// reach is called now and then before a record. It returns [ErrEnough] if the map is to stop there.
func (c *mapCutter) reach(offset int64) error {
	if c.offset = NoOffset; c.hasFileOffsets() {
		c.offset = offset
		c.advance(offset)
	}
	subtasks := c.Progress.subtasks.Load()
	if c.offset == NoOffset && c.piece.Length*subtasks <= c.end-c.pieceAt || subtasks == 0 {
		return nil // the end of the piece will do
	}
	if c.offset != NoOffset && !c.canCutInside(c.piece) { // its text is converted as a whole
		c.offset = NoOffset
	}
	if c.divideIfAsked(c) {
		return ErrEnough
	}
	return nil
}

func (c *mapCutter) stop() (wire.Position, bool) {
	position := c.pieceAt + c.offset - c.piece.Offset
	return wire.PositionAt(position), c.offset != NoOffset && position > c.start && !c.afterEmpty
}

func (c *mapCutter) fraction() float64 {
	if c.offset == NoOffset {
		return c.Progress.latest() / mapReadShare
	}
	return c.fractionAt(c.offset)
}

func (c *mapCutter) cuts(from wire.Position, ranges int) (cuts []wire.Position, err error) {
	start, last := from.Offset(), from.Offset()
	pieces, pieceAt := c.Split.Pieces, int64(0)
	for i := 1; i < ranges; i++ {
		wanted := start + int64(float64(c.end-start)*float64(i)/float64(ranges))
		for len(pieces) > 1 && pieceAt+pieces[0].Length <= wanted {
			pieces, pieceAt = pieces[1:], pieceAt+pieces[0].Length
		}
		within, err := c.cutNear(pieces[0], wanted-pieceAt)
		if err != nil {
			return nil, err
		} else if cut := pieceAt + within; cut > last && cut < c.end {
			cuts, last = append(cuts, wire.PositionAt(cut)), cut
		}
	}
	return cuts, nil
}

// cutNear returns where a subtask can start that should start about this far into a piece.
func (c *mapCutter) cutNear(piece wire.Piece, within int64) (_ int64, err error) {
	switch {
	case !c.canCutInside(piece):
		if within > piece.Length/2 {
			return piece.Length, nil
		}
		return 0, nil
	case c.source.GuessRow == nil:
		return within, nil
	}
	var row int64
	err = c.withGuesses(c.source, piece, func(guess func(int64) (int64, error)) (err error) {
		row, err = guess(piece.Offset + within)
		return err
	})
	if row >= cmp.Or(piece.Target, piece.Offset+piece.Length) {
		return piece.Length, err
	}
	return row - piece.Offset, err
}

func (c *mapCutter) canCutInside(piece wire.Piece) (can bool) {
	isCompressed := records.IsCompressed(piece.File)
	if piece.File == "" || c.source.Binary && !isCompressed {
		return true
	} else if c.source.Whole || c.source.Binary || isCompressed && c.source.GuessRow != nil {
		return false
	}
	err := c.inspect(piece, func(in records.Input) (err error) {
		can, err = in.CanCut()
		return err
	})
	return can && err == nil
}

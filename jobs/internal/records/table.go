package records

import (
	"bytes"
	"errors"
	"strings"
)

// Dialect is what is known of a table before its file is opened. Package jobs explains the fields.
type Dialect struct {
	Separator, Escape, Decimal byte
	NoHeader, FreeFormat       bool
	HeaderLine                 int
	Comment                    string
	SignificantQuotes          bool // see [Table.HasSignificantQuotes]
	FromFlags                  bool // so that messages name options, and not fields
}

// Option is what the user calls a setting that has both a flag and a field.
func (d Dialect) Option(flag, field string) string {
	if d.FromFlags {
		return flag
	}
	return "Dialect." + field
}

// Table is one file of rows. It depends only on the file's beginning, so all pieces agree on it.
type Table struct {
	Header []string // nil if there is none

	dialect    Dialect
	syntax     syntax
	crEnds     bool
	start      int64 // of the table, below any title
	headerAt   int64
	headerText string
	nameFilter [256]uint32 // for each first byte of a name in the header, a bit for its length modulo 32
}

// Separator is the one that the file has.
func (t *Table) Separator() byte { return t.syntax.separator }

// HasSignificantQuotes reports whether quotes that are not needed mean something, as they do in the tables that mrw writes. A field "" is
// empty text and not null. An empty row is data if it has any quotes, and so is the header again if only its first field is quoted.
func (t *Table) HasSignificantQuotes() bool {
	return t.dialect.SignificantQuotes && t.syntax.escape == 0 && !strings.HasPrefix(t.headerText, `"`)
}

// Visitor receives the rows of a table, each with its text and its offset.
type Visitor struct {
	Row func(fields []string, text string, offset int64) error
	// Bad gets a row whose fault is its own. That of a whole file is an error.
	Bad func(reason error, text string, offset int64) error
	// At hears of the row to which such an error belongs.
	At func(offset int64)
}

// Scan visits the text of each row of a piece. Unless the table has a free format, the piece must start where a row does.
// If the piece has a target, Scan returns [ErrWrongGuess] unless it ends at the first row from there on.
func (t *Table) Scan(in Input, visit Visit) error {
	return t.scan(in, func(s *scanner) error { return t.rows(s, visit) })
}

// scan gives read a scanner that is at the first row of the piece.
func (t *Table) scan(in Input, read func(*scanner) error) error {
	from, err := t.open(in)
	if err != nil || from.Reader == nil {
		return err
	}
	s := newScanner(in, from, in.readSize())
	defer s.close()
	if err := t.skipToRows(s, in.Offset); err != nil {
		return err
	} else if in.Target != 0 && !in.Sampling && !s.ofBlocks {
		return t.scanToGuess(s, in, read)
	}
	switch err = read(s); {
	case in.Sampling && errors.Is(err, ErrTooLong):
		return nil // the window began within quotes
	case err == nil && s.ofBlocks && s.end <= t.lastOfHead():
		return ErrWrongGuess // the next piece would take the header for a row
	}
	return err
}

// rows visits what a scanner finds, but for the title, the header and comments.
func (t *Table) rows(s *scanner, visit Visit) error {
	return s.each(func(row []byte, offset int64) error {
		if offset < t.start || t.Header != nil && offset <= t.headerAt || t.isComment(row) {
			return nil
		}
		return visit(bytes.TrimPrefix(row, byteOrderMark), offset) // as where files were joined
	})
}

func (t *Table) open(in Input) (span, error) {
	if t.dialect.FreeFormat || in.Sampling {
		return in.openAnywhere()
	}
	return in.open(in.Offset, true)
}

// skipToRows takes a new scanner to the first row of its piece.
func (t *Table) skipToRows(s *scanner, piece int64) error {
	if s.ofBlocks && piece > 0 { // its offsets must not pass for those of the title or the header
		s.offset, piece = s.offset+t.lastOfHead(), piece+t.lastOfHead()
	}
	s.crEnds = t.crEnds
	err := s.skipTo(piece)
	for err == nil && s.offset < t.start && !s.unended { // by lines, as a title may hold a stray quote
		_, err = s.line(true)
	}
	t.configure(s)
	return err
}

// lastOfHead is an offset after which no line of the title or the header starts.
func (t *Table) lastOfHead() int64 { return max(t.start, t.headerAt) }

// configure has a scanner look for rows in place of lines.
func (t *Table) configure(s *scanner) {
	if !t.dialect.FreeFormat {
		s.syntax, s.comment = t.syntax, []byte(t.dialect.Comment)
	}
}

func (t *Table) isComment(row []byte) bool {
	return t.dialect.Comment != "" && bytes.HasPrefix(bytes.TrimLeft(row, " \t"), []byte(t.dialect.Comment))
}

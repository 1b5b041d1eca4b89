package records

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxIndexed bytes are indexed at a time, so that an offset fits in 16 bits. A longer row is never plain.
	maxIndexed = 1<<16 - blockSize
	// groupBlocks are classified at a time. What lies beyond a row that is not plain is wasted work.
	groupBlocks = 16
)

// otherSpaces are the first bytes of the characters that [Blanks] also stands for, beside spaces and TABs.
const otherSpaces = "\v\f\xc2\xe1\xe2\xe3"

// plainRowIndex finds the fields of plain rows with bit masks, as in Langdale and Lemire's simdjson. In a plain row,
//
//   - a quote opens a field, closes one just before its end, or is doubled within one;
//   - no escape is quoted, and in a free format no line end;
//   - the end is LF or CRLF, and any other CR is quoted.
//
// So the parity of the quotes says which bytes are quoted. It is neither a comment nor too long, and it needs
// no conversion. [scanner.line] and [syntax.fields] define how any row is read, and must agree about these.
type plainRowIndex struct {
	table *Table

	ends    []uint16 // the offset of the separator or the LF after each field
	rows    []uint16 // how many fields there are up to the end of each row
	doubled []doubledQuote
}

// doubledQuote is the second of two quotes that stand for one.
type doubledQuote struct{ offset, field uint16 }

// hasPlainRows is false for the rare syntax that a [plainRowIndex] does not know.
func (t *Table) hasPlainRows() bool {
	s := t.syntax
	return !t.crEnds && (s.separator < utf8.RuneSelf || s.separator == Blanks && s.trimmed) &&
		(!s.spaced || s.separator != ' ') && !strings.ContainsAny(t.dialect.Comment, "\r\n")
}

// byteClasses has a mask of each kind for each block of a group.
type byteClasses struct {
	quote, separator, lf, cr [groupBlocks]uint64
	notQuoted, notAnywhere   [groupBlocks]uint64 // in a plain row
}

func (c *byteClasses) classify(text []byte, s syntax) {
	*c = byteClasses{}
	n := len(text) / blockSize
	mark(c.quote[:n], text, '"')
	mark(c.lf[:n], text, '\n')
	mark(c.cr[:n], text, '\r')
	if s.trimmed {
		c.notQuoted = c.lf
	}
	if s.escape != 0 && s.escape != '"' {
		mark(c.notQuoted[:n], text, s.escape)
	}
	if s.separator != Blanks {
		mark(c.separator[:n], text, s.separator)
		return
	}
	mark(c.separator[:n], text, ' ')
	mark(c.separator[:n], text, '\t')
	for i := range len(otherSpaces) {
		mark(c.notAnywhere[:n], text, otherSpaces[i])
	}
}

// build indexes the plain rows with which a scanner's window starts. It leaves out the window's last, partial block.
func (x *plainRowIndex) build(s *scanner) {
	x.ends, x.doubled, x.rows = x.ends[:0], x.doubled[:0], x.rows[:0]
	text := s.window[:min(len(s.window)&^(blockSize-1), maxIndexed)]
	var classes byteClasses
	var quoted, closing, cr uint64 // of the block before
	ends, rowStart := uint64(1<<63), 0
	for at := 0; at < len(text); at += blockSize {
		i := uint(at) / blockSize % groupBlocks
		if i == 0 {
			classes.classify(text[at:min(at+groupBlocks*blockSize, len(text))], x.table.syntax)
		}
		quotes := classes.quote[i]
		afterEnd, afterClosing, afterCR := ends>>63, closing>>63, cr>>63

		quoted = prefixXOR(quotes) ^ -(quoted >> 63) // with each opening quote, and without the closing one
		opening, lf := quotes&quoted, classes.lf[i]&^quoted
		closing, cr, ends = quotes&^quoted, classes.cr[i]&^quoted, classes.separator[i]&^quoted|lf
		afterEnd, afterClosing, afterCR = afterEnd|ends<<1, afterClosing|closing<<1, afterCR|cr<<1
		faults := opening&^(afterEnd|afterClosing) | afterClosing&^(ends|cr|opening) | afterCR&^lf |
			classes.notQuoted[i]&quoted | classes.notAnywhere[i]

		fieldsBefore := len(x.ends)
		fieldsTo := func(mask uint64) uint16 { return uint16(fieldsBefore + bits.OnesCount64(ends&(mask^(mask-1)))) } // its first bit
		x.ends = appendOffsets(x.ends, ends, at)
		for doubled := opening & afterClosing; doubled != 0; doubled &= doubled - 1 {
			x.doubled = append(x.doubled, doubledQuote{uint16(at + bits.TrailingZeros64(doubled)), fieldsTo(doubled)})
		}
		for lf &= faults&-faults - 1; lf != 0; lf &= lf - 1 { // those before the first fault
			rowEnd := at + bits.TrailingZeros64(lf)
			if row := text[rowStart : rowEnd+1]; s.offset+int64(rowStart) >= s.end || len(row) > s.limit || x.mayBeSpecial(row[0], s) && x.isSpecial(row, s) {
				return
			}
			x.rows = append(x.rows, fieldsTo(lf))
			rowStart = rowEnd + 1
		}
		if faults != 0 {
			return
		}
	}
}

// appendOffsets appends base plus the index of each bit of a mask. It writes eight at a time, as
// some wasted writes cost less than a mispredicted branch.
func appendOffsets(offsets []uint16, mask uint64, base int) []uint16 {
	next := func() uint16 {
		offset := base + bits.TrailingZeros64(mask)
		mask &= mask - 1
		return uint16(offset)
	}
	length := len(offsets) + bits.OnesCount64(mask)
	offsets = slices.Grow(offsets, blockSize)
	for room := offsets[len(offsets):cap(offsets)]; ; room = room[8:] {
		o := (*[8]uint16)(room)
		o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7] = next(), next(), next(), next(), next(), next(), next(), next()
		if mask == 0 {
			return offsets[:length]
		}
	}
}

// mayBeSpecial is the quick part of [plainRowIndex.isSpecial], for a row that starts with this byte.
func (x *plainRowIndex) mayBeSpecial(first byte, s *scanner) bool {
	comment := x.table.dialect.Comment
	return first == byteOrderMark[0] || s.charset.name != "" || comment != "" && (first == comment[0] || first <= ' ')
}

// isSpecial reports whether a row is a comment, or has bytes that are to be dropped, converted or refused.
func (x *plainRowIndex) isSpecial(row []byte, s *scanner) bool {
	switch {
	case bytes.HasPrefix(row, byteOrderMark) || x.table.isComment(row) || len(s.comment) > 0 && bytes.HasPrefix(row, s.comment):
		return true
	case s.charset.byRecord != nil:
		return slices.ContainsFunc(row, func(b byte) bool { return b >= utf8.RuneSelf })
	}
	return s.charset.strict && bytes.ContainsRune(row, utf8.RuneError)
}

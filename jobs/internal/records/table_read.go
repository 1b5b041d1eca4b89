package records

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrw/jobs/internal/codec"
	"mrw/wire"
)

// Read visits the rows of a piece. It passes over those with nothing in them, and repeats of the header and of the line that names the separator.
func (t *Table) Read(in Input, visit Visitor) error {
	r := rowReader{plainRowIndex: plainRowIndex{table: t}, visit: visit, sampling: in.Sampling}
	return t.scan(in, r.read)
}

// maxBackoff is how many rows at most are read one by one before the next look for plain ones.
const maxBackoff = 64

// rowReader reads plain rows in batches, and all others one by one.
type rowReader struct {
	plainRowIndex
	visit    Visitor
	sampling bool

	slab     codec.Slab // for the fields that have doubled quotes
	unquoted []byte
}

// read visits the rows that start before a scanner's end.
func (r *rowReader) read(s *scanner) error {
	if !r.table.hasPlainRows() {
		return r.table.rows(s, r.readRow)
	}
	for backoff := 1; ; {
		if s.offset > r.table.lastOfHead() {
			r.build(s)
		}
		if backoff = min(2*backoff, maxBackoff); len(r.rows) > 0 {
			backoff = 1
		}
		if err := r.readIndexed(s); err != nil {
			return err
		}
		left := backoff
		err := r.table.rows(s, func(row []byte, offset int64) error {
			if err := r.readRow(row, offset); err != nil {
				return err
			} else if left--; left == 0 {
				return errEnough
			}
			return nil
		})
		if left > 0 {
			return err
		}
	}
}

func (r *rowReader) readRow(row []byte, offset int64) error {
	text := string(row)
	fields, err := r.table.syntax.fields(make([]string, 0, max(len(r.table.Header), 4)), text)
	return r.deliver(fields, err, text, offset)
}

// deliver decides what becomes of a row, which has either fields or a fault.
func (r *rowReader) deliver(fields []string, err error, text string, offset int64) error {
	t := r.table
	if err == nil && isBlank(fields) && !t.isQuotedEmptyRow(text) || separatorIn(text) == t.syntax.separator {
		return nil
	} else if err == nil && t.Header != nil && len(fields) != len(t.Header) {
		err = fmt.Errorf("the header has %d fields, and this row %d", len(t.Header), len(fields))
	}
	for t.dialect.FreeFormat && t.Header == nil && err == nil && fields[len(fields)-1] == "" { // a spreadsheet's unused columns
		fields = fields[:len(fields)-1]
	}
	if err == nil && (!t.resemblesHeader(fields) || t.isQuotedHeaderRow(text)) {
		return r.visit.Row(fields, text, offset)
	} else if r.sampling {
		return nil
	}
	r.visit.At(offset)
	if err != nil {
		return t.reject(err, text, offset, r.visit)
	}
	return t.repeatedHeader(fields, text, offset, r.visit)
}

// needsNoChecks is a quick test that is true of most rows, and only of those that [rowReader.deliver] would pass on as they are.
func (t *Table) needsNoChecks(fields []string, text string) bool {
	if len(fields) == 0 || len(text) <= len(`"sep=;"`) && separatorIn(text) != 0 {
		return false
	}
	first := fields[0]
	if !isTrimmed(first) {
		first = strings.TrimSpace(first)
	}
	if first == "" {
		return false
	} else if t.Header == nil {
		return fields[len(fields)-1] != ""
	}
	return len(fields) == len(t.Header) && t.nameFilter[first[0]]&(1<<(uint(len(first))%32)) == 0
}

func (t *Table) isQuotedEmptyRow(text string) bool {
	return t.HasSignificantQuotes() && strings.Contains(text, `"`)
}

func (t *Table) isQuotedHeaderRow(text string) bool {
	return t.HasSignificantQuotes() && strings.HasPrefix(text, `"`) && !strings.HasSuffix(text, `"`)
}

func isBlank(fields []string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return strings.TrimSpace(field) != "" })
}

// reject counts each line of a bad row, as a stray quote may have joined several rows into it.
func (t *Table) reject(reason error, text string, offset int64, visit Visitor) error {
	if escaped := t.syntax; escaped.escape == 0 && strings.Contains(text, `\"`) {
		escaped.escape = '\\'
		for _, row := range []string{text, strings.TrimSpace(strings.SplitAfter(text, "\n")[0])} {
			if fields, err := escaped.fields(nil, row); err == nil && (t.Header == nil || len(fields) == len(t.Header)) {
				return wire.Errorf(wire.ErrInvalid, `a backslash stands before a quote in %.200q: if that is how the file escapes quotes, set %s to '\'`,
					row, t.dialect.Option("--escape", "Escape"))
			}
		}
	}
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' && t.crEnds })
	if len(lines) > 1 {
		reason = fmt.Errorf("%w (a quote joins %d lines into this row)", reason, len(lines))
	}
	for _, line := range lines {
		before, after, _ := strings.Cut(text, line)
		if err := visit.Bad(reason, strings.TrimSuffix(line, "\r"), offset+int64(len(before))); err != nil {
			return err
		}
		text, offset = after, offset+int64(len(before)+len(line))
	}
	return nil
}

// resemblesHeader reports whether a row has the header's names, in any order.
func (t *Table) resemblesHeader(fields []string) bool {
	if !slices.Contains(t.Header, strings.TrimSpace(fields[0])) {
		return false
	}
	return slices.Equal(slices.Sorted(slices.Values(trimAll(fields))), slices.Sorted(slices.Values(t.Header)))
}

func (t *Table) repeatedHeader(fields []string, text string, offset int64, visit Visitor) error {
	switch {
	case !slices.Equal(trimAll(fields), t.Header):
		return wire.Errorf(wire.ErrInvalid, "this row is the header again, in another order: keep the two tables in files of their own, whose columns are matched by name")
	case len(fields) > 1:
		return nil
	case text != t.headerText:
		return visit.Row(fields, text, offset)
	}
	return visit.Bad(errors.New("this row may be data, or the header again: if it is data, quote only one of the two"), text, offset)
}

func trimAll(fields []string) (trimmed []string) {
	for _, field := range fields {
		trimmed = append(trimmed, strings.TrimSpace(field))
	}
	return trimmed
}

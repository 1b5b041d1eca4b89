package jobs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mrw/jobs/internal/heap"
	"mrw/jobs/internal/structs"
	"mrw/jobs/internal/where"
	"mrw/jobs/schema"
)

// tableScan says what is read from each file of a table, in any format.
type tableScan struct {
	format     TableFormat
	dialect    Dialect
	columns    []scanColumn
	width      int           // the mapper gets this many of the columns, and the others are for the filter
	filter     *where.Filter // may be nil
	isWhole    bool          // a file with any other column is refused
	reusesRows bool          // a row is valid only while it is visited
	paths      []In          // the inputs, if the rows fill a struct; otherwise nil
}

type scanColumn struct {
	schema.Column
	isGuess    bool // the type was guessed, so text that it would change, such as 007, does not fit
	isDeclared bool // the user has set the type
	inFolder   bool // folders give the column, and the files do not
	// field is set if the column fills a struct. It finds the column by name, and parses its text.
	field *structs.Field
}

// include returns the index of a column, which it adds if need be.
func (s *tableScan) include(column scanColumn) int {
	i := slices.IndexFunc(s.columns, func(other scanColumn) bool { return other.Name == column.Name && other.Type.Equal(column.Type) })
	if i < 0 {
		i, s.columns = len(s.columns), append(s.columns, column)
	}
	return i
}

func (s *tableScan) input(paths []In) (in Input[schema.Row]) {
	switch s.format {
	case ParquetFormat:
		in = s.parquetInput(paths)
	case SequenceFormat:
		in = s.sequenceInput(paths)
	case JSONLinesFormat:
		in = s.jsonInput(paths).Encoding(s.dialect.Encoding)
	default:
		in = s.csvInput(paths)
	}
	if s.filter != nil {
		in.source.Skip = s.skipsFolder
	}
	return in
}

func (c *scanColumn) parse(text string) (value schema.Value, err error) {
	if c.field != nil {
		return c.field.Parse(text)
	}
	if c.isGuess {
		value, err = c.Type.ParsePlain(text)
	} else {
		value, err = c.Type.Parse(text)
	}
	if err != nil {
		err = c.misfit(text)
	}
	return value, err
}

// namedAs returns the column's type, with the names that a file has for its nested fields.
func (c *scanColumn) namedAs(stored schema.Type) (schema.Type, error) {
	if c.field == nil {
		return c.Type, nil
	}
	return c.field.NamedAs(stored)
}

func (c *scanColumn) misfit(text string) error {
	if c.field != nil {
		return c.field.Misfit(text)
	}
	return fmt.Errorf("%s is %.60q, which does not fit its type, %v: %s", c.Name, text, c.Type, typeAdvice(c.Name))
}

func typeAdvice(column string) string {
	return "set another, such as text, float or decimal(38,4), with --column-type " + typeOption(column)
}

func typeOption(column string) string { return shellquote.Join(column + "=TYPE") }

// keeps reports whether the mapper is to get a row.
func (s *tableScan) keeps(row schema.Row) (bool, error) {
	if s.filter == nil {
		return true, nil
	}
	return s.filter.Keeps(row)
}

// rowSlab makes rows, many to one allocation unless the heap is scarce.
type rowSlab struct {
	free   schema.Row
	reuses bool // every row has the same memory
}

const valuesPerSlab = 191 // which fill 3 KiB, with the allocator's header

// next returns the memory for the next row, which is not cleared. Until take is called, it returns the same memory.
func (s *rowSlab) next(width int) schema.Row {
	if len(s.free) < width {
		if s.free = nil; heap.IsScarce() {
			s.free = make(schema.Row, width)
		} else {
			s.free = make(schema.Row, max(valuesPerSlab, width))
		}
	}
	return s.free[:width]
}

// take returns the first values of the row that next has returned, for the caller to keep.
func (s *rowSlab) take(width int) (row schema.Row) {
	if row = s.free[:width:width]; !s.reuses {
		s.free = s.free[width:]
	}
	return row
}

// rowText shows a bad row in a message.
func (s *tableScan) rowText(row schema.Row) string {
	fields := make([]string, len(row))
	for i, value := range row {
		fields[i] = s.columns[i].Type.Format(value)
	}
	return strings.Join(fields, "\t")
}

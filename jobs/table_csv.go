package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mrw/jobs/engine"
	"mrw/jobs/schema"
	"mrw/wire"
)

// columnNames calls a column that has no name after its place: column1, column2 and so on.
func columnNames(header []string, width int) []string {
	names := slices.Concat(header, make([]string, max(width-len(header), 0)))
	for i, name := range names {
		names[i] = cmp.Or(name, "column"+strconv.Itoa(i+1))
	}
	return names
}

// isMissing reports whether a field is null. An empty one is, unless it is text and the dialect has another way to say so.
func (d *Dialect) isMissing(field string, isText bool) bool {
	if d.Null == "" {
		return field == ""
	}
	return d.isNull(field) || field == "" && !isText
}

// withPoint swaps the points and commas of a number, if the dialect has a decimal comma.
func (d *Dialect) withPoint(number string) string {
	if d.Decimal != ',' {
		return number
	}
	return decimalMarks.Replace(number)
}

var decimalMarks = strings.NewReplacer(",", ".", ".", ",")

// tableCSV is [CSV] for files in which quotes that are not needed have the meaning that [writeCSVTable] gives them.
func tableCSV(dialect Dialect, paths ...In) Input[Row] {
	dialect.significantQuotes = true
	return CSV(dialect, paths...)
}

func (s *tableScan) csvInput(paths []In) Input[schema.Row] {
	rows := tableCSV(s.dialect, paths...)
	return Input[schema.Row]{description: rows.description, source: rows.source, reader: func(t *engine.Task, visit func(schema.Row) error) engine.ReadPiece {
		var file wire.Path
		var width int
		var placed placement
		slab := rowSlab{reuses: s.reusesRows}
		return rows.reader(t, func(record Row) (err error) {
			if t.File != file || len(record.Fields) != width {
				if placed, err = s.place(t.File, columnNames(record.Header, len(record.Fields))); err != nil {
					return err
				}
				file, width = t.File, len(record.Fields)
			}
			row := slab.next(len(s.columns))
			for i, from := range placed.from {
				if from < 0 {
					row[i] = placed.constants[i]
				} else if field := record.Fields[from]; field == "" && s.columns[i].canBeEmpty() && record.isEmptyText(from) {
					row[i] = schema.TextValue("")
				} else if row[i], err = s.parseField(&s.columns[i], field); err != nil {
					return t.Reject(record.text, fmt.Errorf("%w; --null names the text of a missing value", err))
				}
			}
			if kept, err := s.keeps(row); err != nil {
				return t.Reject(record.text, err)
			} else if !kept {
				return nil
			}
			return visit(slab.take(s.width))
		})
	}}
}

// canBeEmpty reports whether one of the column's values, other than null, is written with no characters.
func (c *scanColumn) canBeEmpty() bool {
	return c.Type.Kind == schema.String || c.Type.Kind == schema.Bytes
}

func (s *tableScan) parseField(column *scanColumn, field string) (schema.Value, error) {
	isText := column.Type.Kind == schema.String
	if field != "" && s.dialect.Null == "" && s.dialect.Decimal != ',' { // as in most tables
		if isText {
			return schema.TextValue(field), nil
		} else if column.isGuess || column.Type.Kind == schema.Int {
			if value, err := column.Type.ParsePlain(field); err == nil {
				return value, nil
			}
		}
	}
	if !isText && !column.isGuess && field != "" && (field[0] <= ' ' || field[len(field)-1] <= ' ') {
		field = strings.TrimSpace(field)
	}
	switch {
	case s.dialect.isMissing(field, isText):
		return schema.Value{}, nil
	case isText:
		return schema.TextValue(field), nil
	case s.dialect.Decimal != ',' || !column.Type.IsNumber():
		return column.parse(field)
	}
	value, err := column.parse(s.dialect.withPoint(field))
	if err != nil {
		err = column.misfit(field)
	}
	return value, err
}

// checkHeader refuses what is likely a title, or a header with another separator, unless the user has named the header's line.
func checkHeader(header Row, dialect Dialect) error {
	names := header.Fields
	isUnsplit := len(names) == 1 && strings.ContainsAny(names[0], strings.ReplaceAll(",;\t|", string(rune(header.dialect().Separator)), ""))
	isTitle := len(names) > 2 && strings.Join(names[1:], "") == ""
	if (isUnsplit || isTitle) && dialect.HeaderLine == 0 {
		return BadInput("the header is %.60q%s", names, header.advice())
	}
	return nil
}

// inferCSVColumns takes the names from the first file that has any, and guesses types from the rows of all.
func inferCSVColumns(d *Driver, dialect Dialect, all, sampled []In) (columns []tableColumn, err error) {
	header, _, err := CSVHeader(d, dialect, all...)
	if err == nil {
		err = checkHeader(header, dialect)
	}
	names := columnNames(header.Fields, 0)
	guesses := map[string]*schema.Guess{}
	for i := 0; i < len(sampled) && err == nil; i++ {
		var own []string
		limit := newSampleLimit(len(sampled))
		err = tableCSV(dialect, sampled[i]).Peek(d, func(row Row) bool {
			if len(own) != len(row.Fields) {
				own = columnNames(row.Header, len(row.Fields))
			}
			if len(names) == 0 {
				names = own
			}
			for k, field := range row.Fields {
				if guesses[own[k]] == nil {
					guesses[own[k]] = new(schema.Guess)
				}
				if !dialect.isMissing(field, false) {
					guesses[own[k]].Add(dialect.withPoint(field))
				}
			}
			return limit.takes(row.text)
		})
	}
	for _, name := range names {
		columns = append(columns, guessedColumn(name, cmp.Or(guesses[name], new(schema.Guess))))
	}
	return columns, err
}

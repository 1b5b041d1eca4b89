package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mrw/jobs/engine"
	"mrw/jobs/internal/records"
)

// CSV reads rows whose quoted fields may hold separators, quotes and line ends. Rows with nothing in
// them, and repeats of the header, are passed over. One with more or fewer fields than the header is a [BadRecord].
//
// If a file has all the columns of the first file, its rows have them in that order, before any others.
//
// Only from a file's start can one tell whether a line end is quoted. So a large file is cut at guesses, which its maps
// check. If one is wrong, the driver skims the file, and the step starts again.
func CSV(dialect Dialect, paths ...In) Input[Row] {
	return Input[Row]{description: fmt.Sprint("csv", dialect), source: dialect.source(paths), reader: func(t *engine.Task, visit func(Row) error) engine.ReadPiece {
		return dialect.withTable(func(in records.Input, table *records.Table) error {
			t.InText = true
			if t.Header == nil { // in a side input, whose files are read in turn
				t.Header = table.Header
			}
			own, order := dialect, columnOrder(table.Header, t.Header)
			if own.Separator = table.Separator(); table.HasSignificantQuotes() {
				own.order = &order
			}
			header := reorder(table.Header, order)
			if dialect.FreeFormat && header != nil && !slices.Equal(header, t.Header) {
				return BadInput("this file has the columns %.60q, and the first file %.60q", header, t.Header)
			}
			return table.Read(in, records.Visitor{
				At: func(offset int64) { t.Offset = offset },
				Row: func(fields []string, text string, offset int64) error {
					if err := t.StartRecord(offset); err != nil {
						return err
					}
					return visit(Row{reorder(fields, order), header, text, &own})
				},
				Bad: func(reason error, text string, offset int64) error {
					t.Offset = offset // no subtask can start here, as a bad row may have several lines
					t.InputRecords++
					return t.Reject(text, reason)
				},
			})
		})
	}}
}

// CSVHeader returns the header of the first file that has one, even if no rows follow, as a row
// whose fields are the names. It also returns the separator of that file.
func CSVHeader(scope Scope, dialect Dialect, paths ...In) (header Row, separator byte, err error) {
	err = scope.task().ReadSideInput(dialect.source(paths), false, func(*engine.Task) engine.ReadPiece {
		return dialect.withTable(func(_ records.Input, table *records.Table) error {
			if table.Header == nil {
				return nil
			}
			dialect.Separator = table.Separator()
			header = Row{Fields: table.Header, Header: table.Header, source: &dialect}
			return engine.ErrEnough
		})
	})
	if errors.Is(err, engine.ErrEnough) {
		err = nil
	}
	return header, cmp.Or(dialect.Separator, ','), err
}

func (d Dialect) source(paths []In) engine.Source {
	source := filesAt(paths)
	source.Text = records.Text{Encoding: string(d.Encoding), KeepCR: true}
	if !d.FreeFormat {
		source.Scan = func(in records.Input, visit records.Visit) error {
			return d.withTable(func(in records.Input, table *records.Table) error { return table.Scan(in, visit) })(in)
		}
		source.GuessRow = func(in records.Input) (func(int64) (int64, error), error) {
			table, err := d.open(in)
			return func(offset int64) (int64, error) {
				in.Offset = offset
				return table.GuessRow(in)
			}, err
		}
	}
	if !d.NoHeader {
		source.Header = func(in records.Input) ([]string, error) {
			table, err := d.open(in)
			if err != nil {
				return nil, err
			}
			return table.Header, nil
		}
	}
	return source
}

func (d Dialect) open(in records.Input) (*records.Table, error) {
	if err := d.check(); err != nil {
		return nil, BadInput("%v", err)
	}
	return records.OpenTable(in, d.records())
}

func (d Dialect) withTable(read func(records.Input, *records.Table) error) engine.ReadPiece {
	return func(in records.Input) error {
		table, err := d.open(in)
		if err != nil {
			return err
		}
		return read(in, table)
	}
}

// columnOrder returns the indexes in header of first's columns, and then of the others. It returns
// nil if that changes nothing, or if the header lacks any.
func columnOrder(header, first []string) (order []int) {
	if len(header) < len(first) || slices.Equal(header[:len(first)], first) {
		return nil
	}
	places := map[string][]int{} // a name may be there several times
	for i, name := range header {
		places[name] = append(places[name], i)
	}
	for _, name := range first {
		if len(places[name]) == 0 {
			return nil
		}
		order, places[name] = append(order, places[name][0]), places[name][1:]
	}
	for i, name := range header {
		if slices.Contains(places[name], i) {
			order = append(order, i)
		}
	}
	return order
}

func reorder(fields []string, order []int) []string {
	if order == nil {
		return fields
	}
	ordered := make([]string, len(order))
	for to, from := range order {
		ordered[to] = fields[from]
	}
	return ordered
}

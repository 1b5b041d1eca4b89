package tables

import (
	"errors"
	"iter"
	"regexp"
	"slices"
	"strings"

	"mrw/jobs"
)

func (s separator) dialect() (jobs.Dialect, error) {
	if len(s) > 1 || strings.ContainsAny(string(s), "\"\r\n") {
		return jobs.Dialect{}, errors.New("the separator of CSV is one ASCII character, and no quote")
	} else if s == "" {
		s = ","
	}
	return jobs.Dialect{Separator: s[0]}, nil
}

// table is CSV whose files all have one header.
type table struct {
	jobs.Input[jobs.Row]
	header []string // nil if there are no rows
}

func openTable(d *jobs.Driver, dialect jobs.Dialect, in ...jobs.In) (t table, err error) {
	t.Input = jobs.CSV(dialect, in...)
	return t, t.Peek(d, func(row jobs.Row) bool {
		t.header = row.Header
		return false
	})
}

// column is [jobs.Row.Column] for a row that must fit the table.
func (t table) column(row jobs.Row, name string) (int, error) {
	if !slices.Equal(row.Header, t.header) {
		return 0, jobs.BadRecord("this file's header is %q, and the first file's %q", row.Header, t.header)
	}
	return row.Column(name)
}

var (
	columnLetters = regexp.MustCompile(`:[nr]+$`)
	plainNumber   = regexp.MustCompile(`^\s*(-?(\d+\.?\d*|\.\d+))?\s*$`)
)

// sortByColumns keeps rows with equal keys in input order.
func sortByColumns(d *jobs.Driver, args sortArgs) error {
	dialect, _ := args.Separator.dialect() // Validate has seen it
	rows, err := openTable(d, dialect, args.In...)
	if err != nil {
		return err
	}
	var names []string
	var specs []keySpec
	for _, column := range args.Column {
		letters, spec := columnLetters.FindString(column), wholeLine
		spec.numeric = strings.Contains(letters, "n")
		spec.reverse = strings.Contains(letters, "r")
		if letters == "" {
			spec.numeric, spec.reverse = args.Numeric, args.Reverse
		}
		names = append(names, strings.TrimSuffix(column, letters))
		specs = append(specs, spec)
	}

	keyed := jobs.Map(rows.Input, func(_ *jobs.Task, row jobs.Row, emit jobs.Emit[[]byte, []string]) error {
		var key []byte
		for k, spec := range specs {
			i, err := rows.column(row, names[k])
			if err != nil {
				return err
			} else if spec.numeric && !plainNumber.MatchString(row.Fields[i]) {
				return jobs.BadRecord("%s is %q, which is not a number like -1234.5", names[k], row.Fields[i])
			}
			key = spec.appendKey(key, row.Fields[i], "")
		}
		emit(key, row.Fields)
		return nil
	}).TotalOrder()
	return jobs.Reduce(keyed, func(_ *jobs.Task, _ []byte, equal iter.Seq[[]string], emit jobs.Emit[[]string, jobs.None]) error {
		for fields := range equal {
			emit(fields, jobs.None{})
			if args.Unique {
				break
			}
		}
		return nil
	}).Write(d, args.Out, jobs.AsCSV[[]string, jobs.None](dialect.Separator, rows.header...))
}

// columnSide is one side of a join by a column's name.
func columnSide(d *jobs.Driver, dialect jobs.Dialect, in jobs.In, name string, from side) (joinSide, error) {
	t, err := openTable(d, dialect, in)
	others := slices.DeleteFunc(slices.Clone(t.header), func(column string) bool { return column == name })
	return joinSide{others: others, rows: jobs.Map(t.Input, func(_ *jobs.Task, row jobs.Row, emit jobs.Emit[joinKey, []string]) error {
		i, err := t.column(row, name)
		if err == nil {
			emitRow(row.Fields, i, from, emit)
		}
		return err
	})}, err
}

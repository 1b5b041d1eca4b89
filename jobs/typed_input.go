package jobs

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"mrw/jobs/engine"
	"mrw/jobs/internal/structs"
	"mrw/jobs/internal/where"
	"mrw/jobs/schema"
	"mrw/wire"
)

// CSVOf reads each row of [CSV] into the struct T. Other columns are passed over, and folders such as day=2026-01-05 are columns too.
//
// A field's column has the field's name, without regard to case, underscores and spaces. Embedded structs are flattened. Tags change that:
//
//	column:"order_id"            the column has exactly this name
//	column:"-"                   the field has no column
//	column:",date"               a time.Time is a date, and not a timestamp in microseconds
//	column:",nanos"              a time.Time is a timestamp in nanoseconds
//	column:"price,decimal(18,2)" a signed integer or a big.Int is a decimal without its point: 1.50 is 150
//
// A field is a string, a bool, a number, a []byte, a time.Time, a uuid.UUID, a json.RawMessage, a type that marshals itself as text,
// or a pointer, slice, map or struct of these. A value that it cannot hold exactly makes the row a [BadRecord], and so does a
// null unless the field can be nil. An empty field of CSV is a null, except for text that cannot be nil. Text and bytes
// that are written as "" are empty, unless the header is in quotes too.
func CSVOf[T any](dialect Dialect, paths ...In) Input[T] {
	return typedInput[T](tableScan{format: CSVFormat, dialect: dialect, paths: paths}, nil)
}

// Parquet reads each row of Parquet files into the struct T, by the rules of [CSVOf]. Only the columns of T are read.
func Parquet[T any](paths ...In) Input[T] {
	return typedInput[T](tableScan{format: ParquetFormat, paths: paths, reusesRows: true}, nil)
}

// Where returns the rows of [CSVOf] or [Parquet] for which a condition on the struct's columns is true.
// Folders and row groups that it rules out are not read. With any other input, it fails the job.
func (in Input[R]) Where(condition Condition) Input[R] {
	if in.where == nil {
		in.err = cmp.Or(in.err, BadInput("Where must come straight after CSVOf or Parquet: for other inputs, leave records out in the mapper"))
		return in
	} else if condition == "" {
		return in
	}
	chosen := in.where(condition)
	chosen.source.Text = in.source.Text
	return chosen
}

// typedInput reads the rows for which all the conditions are true.
func typedInput[T any](scan tableScan, conditions []string) (in Input[T]) {
	s := new(scan)
	fields, err := structs.ForReading(reflect.TypeFor[T]())
	if err == nil {
		err = s.selectFields(fields, conditions)
	}
	if err != nil {
		return Input[T]{err: BadInput("%v", err)}
	}
	if s.format == ParquetFormat {
		in = typedParquet[T](s, fields)
	} else {
		in = typedCSV[T](s, fields)
	}
	if s.filter != nil {
		in.source.Skip = s.skipsFolder
	}
	in.description += fmt.Sprint(reflect.TypeFor[T](), conditions)
	in.where = func(condition Condition) Input[T] {
		return typedInput[T](scan, append(slices.Clip(conditions), string(condition)))
	}
	return in
}

func (s *tableScan) selectFields(fields structs.Fields, conditions []string) (err error) {
	for i := range fields {
		s.columns = append(s.columns, scanColumn{Column: fields[i].Column, field: &fields[i]})
	}
	if s.width = len(fields); conditions == nil {
		return nil
	}
	all := conditions[0]
	if len(conditions) > 1 {
		all = "(" + strings.Join(conditions, ") and (") + ")"
	}
	s.filter, err = where.Compile(all, func(name string) (int, schema.Type, error) {
		i := slices.Index(schema.Names(fields.Columns()), name)
		if i < 0 {
			i = slices.IndexFunc(fields, func(field structs.Field) bool { return field.Matches(name) })
		}
		if i < 0 {
			return 0, schema.Type{}, fmt.Errorf("the struct has no field for the column %q: it has %q", name, schema.Names(fields.Columns()))
		}
		return i, fields[i].Type, nil
	})
	if err != nil {
		return fmt.Errorf("in the condition %q, %w", all, err)
	}
	return nil
}

// typedCSV reuses one row of values, since the mapper sees only the struct that is filled from it.
func typedCSV[T any](s *tableScan, fields structs.Fields) Input[T] {
	rows := tableCSV(s.dialect, s.paths...)
	isPlain := s.dialect.Null == "" && s.dialect.Decimal != ',' // so most text and numbers can be taken as they stand
	return Input[T]{description: rows.description, source: rows.source, reader: func(t *engine.Task, visit func(T) error) engine.ReadPiece {
		var file wire.Path
		var width int
		var placed placement
		values, record := make(schema.Row, len(fields)), new(T)
		return rows.reader(t, func(row Row) (err error) {
			if t.File != file || len(row.Fields) != width {
				if placed, err = s.place(t.File, columnNames(row.Header, len(row.Fields))); err != nil {
					return err
				}
				file, width = t.File, len(row.Fields)
				copy(values, placed.constants)
			}
			for i, from := range placed.from {
				if from < 0 {
					continue
				}
				field, text := &fields[i], row.Fields[from]
				if field.TakesEmptyText() && (isPlain || text == "") || text == "" && s.columns[i].canBeEmpty() && row.isEmptyText(from) {
					values[i] = schema.TextValue(text)
					continue
				} else if isPlain && field.Type.IsNumber() {
					if values[i], err = field.Type.Parse(text); err == nil {
						continue
					}
				}
				if values[i], err = s.parseField(&s.columns[i], text); err != nil {
					return t.Reject(row.text, err)
				}
			}
			if kept, err := s.keeps(values); err != nil {
				return t.Reject(row.text, err)
			} else if !kept {
				return nil
			}
			*record = *new(T)
			if err := fields.Set(unsafe.Pointer(record), values); err != nil {
				return t.Reject(row.text, err)
			}
			return visit(*record)
		})
	}}
}

func typedParquet[T any](s *tableScan, fields structs.Fields) Input[T] {
	rows := s.parquetInput(s.paths)
	return Input[T]{description: rows.description, source: rows.source, reader: func(t *engine.Task, visit func(T) error) engine.ReadPiece {
		record := new(T)
		return rows.reader(t, func(row schema.Row) error {
			*record = *new(T)
			if err := fields.Set(unsafe.Pointer(record), row); err != nil {
				return t.Reject(s.rowText(row), err)
			}
			return visit(*record)
		})
	}}
}

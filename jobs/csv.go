package jobs

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"mrw/jobs/engine"
	"mrw/jobs/internal/records"
	"mrw/wire"
)

// Dialect describes a kind of CSV.
type Dialect struct {
	Separator byte // a comma, if it is zero
	NoHeader  bool // the first row of each file is data too
}

// Row is a record of CSV.
type Row struct {
	Fields []string
	Header []string // shared by the rows of a file; nil if it has none
	text   string
}

// Column returns the index of the field with this name, or an error that a mapper can return as it is.
func (r Row) Column(name string) (int, error) {
	i := slices.Index(r.Header, name)
	if i < 0 {
		return 0, wire.Errorf(wire.ErrInvalid, "there is no column %q: the header has %q", name, r.Header)
	} else if slices.Contains(r.Header[i+1:], name) {
		return 0, wire.Errorf(wire.ErrInvalid, "the header has the column %q twice", name)
	}
	return i, nil
}

// String is the row as it stands in the file.
func (r Row) String() string { return r.text }

// CSV reads rows whose quoted fields may hold separators, quotes and line ends. Rows with
// nothing in them are passed over. One with more or fewer fields than the header is a [BadRecord].
//
// Only from a file's start can one tell whether a line end is quoted. So the driver
// skims a file that is larger than a split, to find where to cut it.
func CSV(dialect Dialect, paths ...In) Input[Row] {
	separator, source := cmp.Or(dialect.Separator, ','), filesAt(paths)
	source.Scan = func(in records.Input, visit records.Visit) error { return records.Rows(in, separator, visit) }
	return Input[Row]{fmt.Sprint("csv", dialect), source, func(t *engine.Task, visit func(Row) error) engine.ReadPiece {
		return func(in records.Input) (err error) {
			t.InText = true
			header, headerAt := []string(nil), int64(-1)
			if !dialect.NoHeader {
				if header, headerAt, err = readHeader(in, separator); err != nil {
					return err
				}
			}
			err = records.Rows(in, separator, func(record []byte, offset int64) error {
				row := Row{Header: header, text: string(record)}
				var err error
				if row.Fields, err = records.Fields(row.text, separator); offset <= headerAt || err == nil && isBlank(row.Fields) {
					return nil
				}
				t.StartRecord(offset)
				if err == nil && header != nil && len(row.Fields) != len(header) {
					err = fmt.Errorf("the header has %d fields, and this row %d", len(header), len(row.Fields))
				}
				if err != nil {
					return t.Reject(row.text, err)
				}
				return visit(row)
			})
			if in.Sampling && errors.Is(err, records.ErrTooLong) {
				return nil // the window began within quotes
			}
			return err
		}
	}}
}

func isBlank(fields []string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return strings.TrimSpace(field) != "" })
}

func readHeader(in records.Input, separator byte) (header []string, offset int64, err error) {
	in.Offset, in.Length, in.Sampling = 0, in.FileSize, false
	err = records.Rows(in, separator, func(record []byte, at int64) error {
		fields, err := records.Fields(string(record), separator)
		if err != nil {
			return wire.Errorf(wire.ErrInvalid, "in the header, %v", err)
		} else if isBlank(fields) {
			return nil
		}
		for _, name := range fields {
			header = append(header, strings.TrimSpace(name))
		}
		offset = at
		return engine.ErrEnough
	})
	if errors.Is(err, engine.ErrEnough) {
		err = nil
	}
	return header, offset, err
}

// AsCSV returns the format that writes the columns of [Text] as CSV. If a header
// is given, every part starts with it.
func AsCSV[K, V any](separator byte, header ...string) Format[K, V] {
	return func(part *bufio.Writer) (func(K, V) error, error) {
		out := csv.NewWriter(part) // which it uses as it is, so there is nothing of its own to flush
		out.Comma = rune(separator)
		var err error
		if header != nil {
			err = out.Write(header)
		}
		var fields []string
		add := func(column []byte) { fields = append(fields, string(column)) }
		return func(key K, value V) error {
			fields = fields[:0]
			eachColumn(reflect.ValueOf(&key).Elem(), add)
			eachColumn(reflect.ValueOf(&value).Elem(), add)
			return out.Write(fields)
		}, err
	}
}

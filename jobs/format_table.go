package jobs

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"mrw/jobs/internal/parquet"
	"mrw/jobs/schema"
	"mrw/wire"
)

// AsTable returns the format that writes rows with these columns, in files that have the format's extension.
// Every part of CSV or TSV starts with a header.
func AsTable(format TableFormat, columns []schema.Column) Format[None, schema.Row] {
	return func(part *bufio.Writer) (_ func(None, schema.Row) error, err error) {
		var write func(None, schema.Row) error
		switch format {
		case CSVFormat:
			write, err = writeCSVTable(',', columns, part)
		case TSVFormat:
			write, err = writeCSVTable('\t', columns, part)
		case JSONLinesFormat:
			write = writeJSONTable(columns, part)
		case ParquetFormat:
			write, err = writeParquetTable(columns, part)
		case SequenceFormat:
			write, err = writeSequenceTable(columns, part)
		default:
			err = BadInput("%q is not a format of tables", format)
		}
		return func(_ None, row schema.Row) error {
			if len(row) != len(columns) {
				return BadInput("the table has the columns %.60q, and a row has %d values", schema.Names(columns), len(row))
			}
			return write(None{}, row)
		}, cmp.Or(err, checkNames(columns), Extension(part, "."+string(format)))
	}
}

func checkNames(columns []schema.Column) error {
	seen := map[string]bool{}
	for _, column := range columns {
		if seen[column.Name] {
			return BadInput("the output would have the column %q twice", column.Name)
		}
		seen[column.Name] = true
	}
	return nil
}

// writeParquetTable compresses pages as the job's options ask, and otherwise with Snappy.
func writeParquetTable(columns []schema.Column, part *bufio.Writer) (func(None, schema.Row) error, error) {
	p, err := startingPartOf(part, "jobs.AsTable")
	if err != nil {
		return nil, err
	}
	var compression wire.OutputCompression
	if p.CompressesItself = true; p.task != nil {
		compression = p.task.Job.Options.Compress
	}
	out, err := parquet.NewWriter(part, columns, compression)
	if err != nil {
		return nil, err
	}
	return func(_ None, row schema.Row) error { return out.Write(row) }, AtEnd(part, out.Close)
}

func writeJSONTable(columns []schema.Column, part *bufio.Writer) func(None, schema.Row) error {
	object := &schema.Type{Kind: schema.Struct, Fields: columns}
	return func(_ None, row schema.Row) error {
		line, err := object.AppendJSON(part.AvailableBuffer(), schema.ItemsValue(row))
		if err != nil {
			return BadInput("a row cannot be written as JSON: %v", err)
		}
		_, err = part.Write(append(line, '\n'))
		return err
	}
}

// writeCSVTable writes a null as nothing, and empty text in quotes. Readers pass over a row that is empty or repeats the header, so
// the first field of what may be such a row is quoted too.
func writeCSVTable(separator byte, columns []schema.Column, part *bufio.Writer) (func(None, schema.Row) error, error) {
	var text []byte
	var err error
	out, names := newCSVRow(separator), schema.Names(columns)
	if len(columns) > 0 {
		_, err = AsCSV[None, None](separator, names...)(part)
	}
	return func(_ None, row schema.Row) (err error) {
		out.line, out.width = part.AvailableBuffer(), 0
		for i, value := range row {
			field := value.Text()
			if t := &columns[i].Type; t.Kind != schema.String {
				if text, err = t.Append(text[:0], value); err != nil {
					return fmt.Errorf("in the column %q, %w", columns[i].Name, err)
				}
				field = unsafe.String(unsafe.SliceData(text), len(text))
			}
			if i == 0 && (field == "" && isAllNull(row) || slices.Contains(names, field)) {
				out.line, out.width = appendQuoted(out.line, field), 1
			} else if out.add(field); field == "" && !value.IsNull() {
				out.line = append(out.line, `""`...)
			}
		}
		return out.writeTo(part)
	}, err
}

func isAllNull(row schema.Row) bool {
	return !slices.ContainsFunc(row, func(value schema.Value) bool { return !value.IsNull() })
}

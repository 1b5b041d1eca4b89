package jobs

import (
	"bufio"
	"cmp"
	"slices"
	"strings"

	"mrw/jobs/internal/records"
	"mrw/jobs/schema"
)

// WriteTable runs a step, and makes its rows the job's output, as CSV unless the options say otherwise.
// The columns that name folders are left out of the files.
func WriteTable(d *Driver, rows Step[None, schema.Row], columns []schema.Column, out Out, options TableOutput) error {
	format := cmp.Or(options.To, CSVFormat)
	if options.PartitionBy == nil || len(columns) == 0 {
		return rows.Write(d, out, AsTable(format, columns))
	}
	var folders []Folder[None, schema.Row]
	for _, name := range options.PartitionBy {
		i := slices.Index(schema.Names(columns), name)
		if i < 0 {
			return BadInput("--partition-by names the column %q, and the output has %.60q", name, schema.Names(columns))
		} else if columns[i].Type.IsNested() {
			return BadInput("--partition-by cannot take the column %q, which is of type %v", name, columns[i].Type)
		}
		folders = append(folders, Folder[None, schema.Row]{name, func(_ None, row schema.Row) string { return folderValue(&columns[i].Type, row[i]) }})
	}
	var kept []int
	for i, column := range columns {
		if !slices.Contains(options.PartitionBy, column.Name) {
			kept = append(kept, i)
		}
	}
	if kept == nil {
		return BadInput("--partition-by names every column, which leaves none for the files")
	}
	own := pick(nil, columns, kept)
	written := own
	if format == ParquetFormat {
		var err error
		if written, err = adoptTypes(d, own); err != nil {
			return err
		}
	}
	return rows.WritePartitioned(d, out, func(part *bufio.Writer) (func(None, schema.Row) error, error) {
		write, err := AsTable(format, written)(part)
		convert := rowConverter(own, written)
		var narrow schema.Row
		return func(_ None, row schema.Row) error {
			narrow = pick(narrow[:0], row, kept)
			if err := convert(narrow); err != nil {
				return err
			}
			return write(None{}, narrow)
		}, err
	}, folders...)
}

// folderValue drops the last zeros of a decimal whose scale may have been guessed, so that every run gives a value the same folder.
func folderValue(t *schema.Type, value schema.Value) string {
	if t.Kind != schema.Decimal || t.Precision != schema.MaxPrecision || t.Scale == 0 {
		return t.Format(value)
	}
	return strings.TrimSuffix(strings.TrimRight(t.Format(value), "0"), ".")
}

// adoptTypes gives columns the types that they have in the Parquet table to which the job adds partitions, if there is one.
// Other engines read a whole table with the types of its first file, and round what does not fit.
func adoptTypes(d *Driver, columns []schema.Column) ([]schema.Column, error) {
	if !d.task().Job.Options.MergesPartitions() {
		return columns, nil
	}
	return Once(d, func() ([]schema.Column, error) {
		adopted := slices.Clone(columns)
		return adopted, d.task().ReadEarlierOutput(".parquet", func(in records.Input) error {
			file, err := openParquet(in)
			if err != nil {
				return err
			}
			var names []string
			for k, own := range file.Columns {
				if at := slices.Index(schema.Names(columns), own.Name); at >= 0 && own.Unsupported == "" && !isAllNulls(file, k) {
					adopted[at].Type = own.Type
				}
				names = append(names, own.Name)
			}
			if !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(schema.Names(columns)))) {
				return BadInput("the table has the columns %.60q, and the job would add partitions with %.60q", names, schema.Names(columns))
			}
			return nil
		})
	})
}

// rowConverter returns a function that gives a row the types of an existing table.
func rowConverter(from, to []schema.Column) func(schema.Row) error {
	var differing []int
	for i := range from {
		if !from[i].Type.Equal(to[i].Type) {
			differing = append(differing, i)
		}
	}
	return func(row schema.Row) error {
		for _, i := range differing {
			converted, err := to[i].Type.ConvertLosslessly(row[i], &from[i].Type)
			if err != nil {
				return BadInput("%s is %.60q, which does not fit the type that the table has for it, %v: convert the table first, with --column-type %s",
					to[i].Name, from[i].Type.Format(row[i]), to[i].Type, typeOption(to[i].Name))
			}
			row[i] = converted
		}
		return nil
	}
}

func pick[S ~[]E, E any](dst, all S, indexes []int) S {
	for _, i := range indexes {
		dst = append(dst, all[i])
	}
	return dst
}

package jobs

import (
	"slices"

	"mrw/jobs/internal/parquet"
	"mrw/jobs/internal/records"
	"mrw/jobs/schema"
	"mrw/store"
)

// sampledFooters is how many of a table's files decide its types.
const sampledFooters = 32

// inferParquetColumns takes the columns of the first file that has any. A column's type is from the first file in which it has values,
// and is widened for the numbers of others.
func inferParquetColumns(d *Driver, files []store.Entry) (columns []tableColumn, err error) {
	var hasValues []bool
	step := max(len(files)/sampledFooters, 1)
	for i := 0; i < len(files) && err == nil; i++ {
		if columns != nil && i%step != 0 && i != len(files)-1 {
			continue
		}
		err = d.task().ReadListed(files[i], func(in records.Input) error {
			file, err := openParquet(in)
			if err != nil {
				return err
			}
			if columns == nil {
				for _, column := range file.Columns {
					columns, hasValues = append(columns, tableColumn{Column: column.Column, Refusal: column.Refusal()}), append(hasValues, false)
				}
			}
			for k, own := range file.Columns {
				at := slices.IndexFunc(columns, func(column tableColumn) bool { return column.Name == own.Name })
				if at < 0 || own.Unsupported != "" || isAllNulls(file, k) {
					continue
				} else if hasValues[at] {
					own.Type = schema.Wider(columns[at].Type, own.Type)
				}
				columns[at].Type, hasValues[at] = own.Type, true
			}
			return nil
		})
	}
	return columns, err
}

// isAllNulls reports whether a file shows that a column has no value, so that its type may have been a mere guess.
func isAllNulls(file *parquet.File, column int) bool {
	for i := range file.RowGroups {
		if r, err := file.Range(&file.RowGroups[i], column, file.Columns[column].Type); err != nil || !r.AllNulls {
			return false
		}
	}
	return true
}

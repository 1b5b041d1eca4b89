package tables

import (
	"slices"

	"mrw/jobs"
)

// table is CSV whose files all have the same columns.
type table struct {
	jobs.Input[jobs.Row]
	header    jobs.Row // with no fields if every file is empty
	separator byte
	checked   *string // the address of the last header that passed check; the rows of a file share one header
}

// openTable takes a TAB as the separator if all the files are TSV.
func openTable(d *jobs.Driver, flags jobs.TableFlags, files jobs.TableFiles, in ...jobs.In) (t table, err error) {
	var usual jobs.Dialect
	if slices.Equal(files.Formats, []jobs.TableFormat{jobs.TSVFormat}) {
		usual.Separator = '\t'
	}
	dialect, err := flags.Dialect(usual)
	if err != nil {
		return t, err
	}
	t.Input = jobs.CSV(dialect, in...)
	t.header, t.separator, err = jobs.CSVHeader(d, dialect, in...)
	return t, err
}

func (t *table) column(name string) (int, error) {
	if t.header.Fields == nil {
		return 0, nil // the table has no rows, so any name will do
	}
	return t.header.Column(name)
}

// check refuses the header of a file with other columns. One that has them in another order has been put in order.
// The header is a row's, and so is not empty.
func (t *table) check(header []string) error {
	if &header[0] == t.checked {
		return nil
	} else if !slices.Equal(header, t.header.Fields) {
		return jobs.BadInput("this file has the columns %.60q, and the first file %.60q", header, t.header.Fields)
	}
	t.checked = &header[0]
	return nil
}

package jobs

import (
	"fmt"
	"slices"

	"mrw/jobs/internal/where"
	"mrw/jobs/schema"
)

// Table is files of rows whose columns are known only when the job runs. Folders
// such as day=2026-01-05 below its paths are columns too, after those of the files.
type Table struct {
	paths      []In        `closure:"compared"`
	dialect    Dialect     `closure:"compared"`
	layout     tableLayout `closure:"compared"`
	reusesRows bool        `closure:"compared"`
	isWhole    bool        `closure:"compared"`
}

// tableLayout is what the driver has found out about a table.
type tableLayout struct {
	Format  TableFormat
	Columns []tableColumn // none if every file is empty
	Size    int64
}

type tableColumn struct {
	schema.Column
	IsGuess    bool        // the type was guessed from text, and not stated by the file or by the user
	Number     schema.Type // with IsGuess, the type that the column has if it is read as numbers
	AllNumbers bool        // with IsGuess, whether all the sampled values were numbers
	IsDeclared bool        // the user has set the type
	InFolder   bool        // folders give the column, and the files do not
	Refusal    string      // says why the column cannot be read, if it cannot
}

// OpenTable finds the format and the columns of a table. The types of CSV and JSON are guessed from some rows.
func OpenTable(d *Driver, options TableInput, paths ...In) (t Table, err error) {
	t.paths = paths
	if t.layout, err = Once(d, func() (tableLayout, error) { return inferLayout(d, options, paths) }); err != nil {
		return t, err
	}
	t.dialect, err = options.dialect(t.layout.Format)
	return t, err
}

// Format is that of all the files.
func (t Table) Format() TableFormat { return t.layout.Format }

// Size is the number of bytes in the files, as they are stored.
func (t Table) Size() int64 { return t.layout.Size }

// Names returns the names of the columns. There are none if every file is empty.
func (t Table) Names() (names []string) {
	for _, column := range t.layout.Columns {
		names = append(names, column.Name)
	}
	return names
}

// Whole returns the table for a job that selects all of its columns. A file or an object with any other is then refused, as that would be lost.
func (t Table) Whole() Table {
	t.isWhole = true
	return t
}

// Reusing returns the table for a mapper that keeps no row, which is faster: each row overwrites the one before. Its values may be kept.
func (t Table) Reusing() Table {
	t.reusesRows = true
	return t
}

// Selected is a column to be read.
type Selected struct {
	Name string
	As   Reading
}

// Reading says what type a column gets if neither its file nor the user states one.
type Reading uint8

// The readings.
const (
	AsTyped    Reading = iota // the guessed type, which a value must fit without any change
	AsNumber                  // a type of number, so that 007 is 7
	AsOrdered                 // AsNumber if the values look like numbers, and otherwise AsTyped
	AsVerbatim                // text in CSV and JSON in JSON Lines, which every value fits
)

// Select returns the rows for which a condition is true, with only these columns, and the types of those. A value that
// does not fit its type makes its row a [BadRecord]. Folders and row groups that the condition rules out are not read.
func (t Table) Select(condition Condition, selected ...Selected) (_ Input[schema.Row], columns []schema.Column, err error) {
	scan := &tableScan{format: t.layout.Format, dialect: t.dialect, width: len(selected), isWhole: t.isWhole, reusesRows: t.reusesRows}
	for _, wanted := range selected {
		column, err := t.column(wanted)
		if err != nil {
			return Input[schema.Row]{}, nil, err
		}
		scan.columns, columns = append(scan.columns, column), append(columns, column.Column)
	}
	if condition != "" && t.layout.Columns != nil {
		numeric := where.NumericColumns(string(condition))
		scan.filter, err = where.Compile(string(condition), func(name string) (int, schema.Type, error) {
			column, err := t.column(Selected{Name: name})
			if err == nil && column.Type.Kind == schema.String && slices.Contains(numeric, name) {
				column, err = t.column(Selected{name, AsOrdered})
			}
			return scan.include(column), column.Type, err
		})
		if err != nil {
			return Input[schema.Row]{}, nil, BadInput("in the condition %q, %v", condition, err)
		}
	}
	input := scan.input(t.paths)
	input.description += fmt.Sprint(columns, condition)
	return input, columns, nil
}

func (t Table) column(wanted Selected) (scanColumn, error) {
	found := tableColumn{Column: schema.Column{Name: wanted.Name}, IsGuess: true, Number: schema.Int64}
	if t.layout.Columns != nil { // or else the table has no rows, and any name will do
		i, err := Row{Header: t.Names(), source: &t.dialect}.Column(wanted.Name)
		if err != nil && t.Format() == JSONLinesFormat {
			return scanColumn{}, BadInput("there is no column %q: the first rows have %.60q. If later ones have it, add it with --column-type %s", wanted.Name, t.Names(), typeOption(wanted.Name))
		} else if err != nil {
			return scanColumn{}, err
		}
		found = t.layout.Columns[i]
	}
	column := scanColumn{Column: found.Column, isGuess: found.IsGuess, isDeclared: found.IsDeclared, inFolder: found.InFolder}
	switch {
	case found.Refusal != "":
		return column, BadInput("%s", found.Refusal)
	case found.IsGuess && (wanted.As == AsNumber || wanted.As == AsOrdered && found.AllNumbers):
		column.Type, column.isGuess = found.Number, false
	case wanted.As == AsOrdered && found.Type.Kind == schema.JSON:
		return column, BadInput("the column %q holds JSON of any kind, which has no order: %s", found.Name, typeAdvice(found.Name))
	case wanted.As == AsNumber && !found.Type.IsNumber():
		return column, BadInput("the column %q is of type %v, and not a number: %s", found.Name, found.Type, typeAdvice(found.Name))
	case wanted.As == AsVerbatim && found.IsGuess && t.Format() == JSONLinesFormat && !found.InFolder:
		column.Type = schema.Type{Kind: schema.JSON}
	case wanted.As == AsVerbatim && found.IsGuess && t.Format().IsDelimited() && (t.dialect.Decimal != ',' || !found.Type.IsNumber()):
		column.Type = schema.Text
	}
	return column, nil
}

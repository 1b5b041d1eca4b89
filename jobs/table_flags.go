package jobs

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrw/jobs/internal/where"
	"mrw/jobs/schema"
)

// TableFormat is a format of files that hold rows with named columns. It is also their extension.
type TableFormat string

// The formats. TSV is CSV with a TAB as its separator.
const (
	CSVFormat       TableFormat = "csv"
	TSVFormat       TableFormat = "tsv"
	JSONLinesFormat TableFormat = "jsonl"
	ParquetFormat   TableFormat = "parquet"
	// SequenceFormat is Hadoop's SequenceFile, whose columns are key and value.
	SequenceFormat TableFormat = "seq"
)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (f *TableFormat) UnmarshalText(text []byte) error {
	if *f = TableFormat(text); !slices.Contains([]TableFormat{CSVFormat, TSVFormat, JSONLinesFormat, ParquetFormat, SequenceFormat}, *f) {
		return errors.New("the formats are csv, tsv, jsonl, parquet and seq")
	}
	return nil
}

// IsDelimited reports whether the format is CSV or TSV, whose values are all text.
func (f TableFormat) IsDelimited() bool { return f == CSVFormat || f == TSVFormat }

// ColumnType is an argument such as price=decimal(38,2).
type ColumnType schema.Column

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *ColumnType) UnmarshalText(text []byte) (err error) {
	at := strings.LastIndexByte(string(text), '=')
	if at < 1 {
		return errors.New("write COLUMN=TYPE")
	}
	c.Name = string(text[:at])
	c.Type, err = schema.ParseType(string(text[at+1:]))
	return err
}

// ColumnNames is an argument that names columns, with commas between them. The option may also be repeated.
type ColumnNames []string

// UnmarshalText adds to the names. One with a comma in it is quoted, as in CSV.
func (names *ColumnNames) UnmarshalText(text []byte) error {
	list := csv.NewReader(bytes.NewReader(text))
	list.TrimLeadingSpace = true
	more, err := list.Read()
	if err != nil || slices.Contains(more, "") {
		return errors.New("write the names of columns, with commas between them")
	}
	for _, name := range more {
		if slices.Contains(*names, name) {
			return fmt.Errorf("it names the column %q twice", name)
		}
		*names = append(*names, name)
	}
	return nil
}

// Condition is an argument that chooses rows, such as `day >= "2026-01-05" and price > 9.5`. The empty one chooses all.
type Condition string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *Condition) UnmarshalText(text []byte) error {
	*c = Condition(text)
	return where.Check(string(text))
}

// TableInput is the options with which a user describes a table in any format. Embed it in a job's arguments.
type TableInput struct {
	From        TableFormat  `flag:"from" default:"" help:"the input is csv, tsv, jsonl, parquet or seq, whatever its extension"`
	ColumnTypes []ColumnType `flag:"column-type" help:"COLUMN=TYPE, such as zip=text or price=decimal(38,2); may be repeated"`
	TableFlags
}

// TableOutput is the options with which a user asks for a table. Embed it in a job's arguments.
type TableOutput struct {
	To          TableFormat `flag:"to" default:"" help:"write csv, tsv, jsonl, parquet or seq"`
	PartitionBy ColumnNames `flag:"partition-by" default:"" help:"write a folder COLUMN=VALUE for each value of these columns"`
}

func (options TableInput) dialect(format TableFormat) (Dialect, error) {
	switch flags := options.TableFlags; {
	case format == TSVFormat:
		return flags.Dialect(Dialect{Separator: '\t'})
	case (format == ParquetFormat || format == SequenceFormat) && flags != TableFlags{}, format == JSONLinesFormat && flags != TableFlags{Encoding: flags.Encoding}:
		return Dialect{}, errors.New("-t, --header-line, --escape, --decimal and --null are for CSV and TSV, and the input is " + string(format))
	default:
		return flags.Dialect(Dialect{})
	}
}

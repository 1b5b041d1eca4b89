package tables

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"mrw/jobs"
	"mrw/jobs/schema"
)

// rightSuffix is added to the name of a column of RIGHT that the output already has.
const rightSuffix = "_right"

// typedSide is a side of a join whose rows have types.
type typedSide struct {
	*wholeTable
	args      sideArgs
	key       keyColumn
	keyAt     int // in the rows
	writtenAt int // the key among the table's columns, or -1 if it has none
}

func joinTyped(d *jobs.Driver, args joinArgs, both [2]sideArgs) error {
	tables, err := openBoth(d, both)
	if err != nil {
		return err
	}
	args.To = cmp.Or(args.To, tables[left].Format())
	ownNames := args.TableOutput
	for _, name := range args.PartitionBy {
		ownNames.PartitionBy = append(slices.Clip(ownNames.PartitionBy), strings.TrimSuffix(name, rightSuffix))
	}
	if slices.Contains(args.PartitionBy, args.Column) {
		ownNames.PartitionBy = append(ownNames.PartitionBy, both[right].column)
	}
	var sides [2]typedSide
	for _, from := range bothSides {
		if sides[from], err = selectSide(tables[from], both[from], ownNames); err != nil {
			return err
		}
	}
	l, r := sides[left], sides[right]
	keys, err := matchKeys(l.key, r.key)
	if err != nil {
		return err
	}
	// The key is written as LEFT has it, unless it may also come from a column of another type.
	columns := []schema.Column{{Name: args.Column, Type: keys.common}}
	writesOwn := l.writtenAt >= 0 && (args.Type != "outer" || r.writtenAt < 0 || l.columns[l.writtenAt].Type.Equal(r.columns[r.writtenAt].Type))
	if writesOwn {
		columns[0].Type = l.columns[l.writtenAt].Type
	}
	columns = append(columns, withoutColumn(l.columns, l.writtenAt)...)
	for _, column := range withoutColumn(r.columns, r.writtenAt) {
		for own := column.Name; slices.Contains(schema.Names(columns), column.Name) || column.Name != own && slices.Contains(r.Names(), column.Name); {
			column.Name += rightSuffix
		}
		columns = append(columns, column)
	}

	var row schema.Row
	j := joiner[schema.Row, jobs.None, schema.Row]{
		sides: [2]joinInput[schema.Row]{left: l.input(keys, writesOwn), right: r.input(keys, writesOwn)},
		kind:  args.Type, anyOrder: true, null: string(schema.Value{}.AppendKey(nil)),
		emit: func(emit jobs.Emit[jobs.None, schema.Row], key string, others joined) (err error) {
			if row, err = row[:0].AppendEncoded(key + string(others.left) + string(others.right)); err == nil {
				emit(jobs.None{}, row)
			}
			return err
		},
	}
	return j.run(d, func(step jobs.Step[jobs.None, schema.Row]) error {
		return jobs.WriteTable(d, step, columns, args.Out, args.TableOutput)
	})
}

// openBoth gives the options of CSV to the sides that are CSV, and each --column-type to those that have its column.
// If there is no such side, the option goes where it is refused, or to JSON, whose sampled rows may lack a column.
func openBoth(d *jobs.Driver, sides [2]sideArgs) (tables [2]jobs.Table, err error) {
	var formats [2]jobs.TableFormat
	for from, s := range sides {
		formats[from] = cmp.Or(s.From, s.files.Formats[0])
	}
	declared := sides[left].ColumnTypes
	for _, from := range bothSides {
		s := &sides[from]
		if s.ColumnTypes = nil; !formats[from].IsDelimited() && formats[1-from].IsDelimited() {
			s.TableFlags = jobs.TableFlags{Encoding: s.Encoding}
		}
		if formats[from] == jobs.ParquetFormat || formats[from] == jobs.SequenceFormat {
			s.Encoding, *s.textKeys = "", textKeys{side: from}
		}
		if tables[from], err = jobs.OpenTable(d, s.TableInput, s.path); err != nil {
			return tables, err
		}
	}
	for _, column := range declared {
		takes := [2]bool{slices.Contains(tables[0].Names(), column.Name), slices.Contains(tables[1].Names(), column.Name)}
		if takes == [2]bool{} {
			takes[right] = formats[right] == jobs.JSONLinesFormat && formats[left] != jobs.JSONLinesFormat
			takes[left] = !takes[right]
		}
		for from := range sides {
			if takes[from] {
				sides[from].ColumnTypes = append(sides[from].ColumnTypes, column)
			}
		}
	}
	for _, from := range bothSides {
		if s := sides[from]; s.ColumnTypes != nil && err == nil {
			tables[from], err = jobs.OpenTable(d, s.TableInput, s.path)
		}
	}
	return tables, err
}

func selectSide(table jobs.Table, args sideArgs, output jobs.TableOutput) (s typedSide, err error) {
	s = typedSide{args: args, writtenAt: slices.Index(table.Names(), args.column)}
	s.key = keyColumn{name: args.column, isCSV: table.Format().IsDelimited(), isAbsent: table.Names() == nil}
	if s.wholeTable, err = selectWhole(table, output); err == nil {
		s.keyAt, s.key.own, err = s.addKey(args.column, s.keyReading())
	}
	if err == nil {
		s.key.guess, err = s.typeOf(args.column, jobs.AsTyped)
	}
	return s, err
}

func withoutColumn(columns []schema.Column, i int) []schema.Column {
	if i < 0 {
		return columns
	}
	return slices.Concat(columns[:i], columns[i+1:])
}

func (s typedSide) input(keys keyMatch, writesOwn bool) joinInput[schema.Row] {
	in := joinInput[schema.Row]{textKeys: s.args.textKeys, records: s.rows, size: s.Size()}
	in.missing, _ = make(schema.Row, len(withoutColumn(s.columns, s.writtenAt))).AppendBinary(nil)
	convert := keys.converter(s.key)
	var compared, written, others []byte
	in.cut = func(c counter, row schema.Row) (string, joinRow, error) {
		key, err := convert(row[s.keyAt])
		if err != nil {
			return "", joinRow{}, err
		}
		shown := key
		if writesOwn {
			shown = row[s.writtenAt]
		}
		if keys.common.Kind == schema.String && !key.IsNull() {
			if in.count(c, key.Text()); keys.normalizes {
				key = schema.TextValue(normalized(key.Text()))
			}
		}
		compared = key.AppendKey(compared[:0])
		if written, _ = (schema.Row{shown}).AppendBinary(written[:0]); bytes.Equal(written, compared) {
			written = written[:0]
		}
		others, _ = row[:s.writtenAt].AppendBinary(others[:0])
		others, _ = row[s.writtenAt+1 : len(s.columns)].AppendBinary(others)
		return string(compared), joinRow{written, others}, nil
	}
	return in
}

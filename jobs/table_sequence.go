package jobs

import (
	"bufio"
	"cmp"
	"slices"

	"mrw/jobs/engine"
	"mrw/jobs/internal/codec"
	"mrw/jobs/internal/records"
	"mrw/jobs/internal/sequence"
	"mrw/jobs/schema"
	"mrw/store"
	"mrw/wire"
)

// As a table, a SequenceFile has these columns, less any that is a NullWritable.
const keyColumn, valueColumn = "key", "value"

var writableTypes = [...]schema.Type{
	sequence.Text: schema.Text, sequence.Bytes: {Kind: schema.Bytes}, sequence.Boolean: {Kind: schema.Bool},
	sequence.Byte: {Kind: schema.Int, Bits: 8}, sequence.Short: {Kind: schema.Int, Bits: 16}, sequence.Int: {Kind: schema.Int, Bits: 32},
	sequence.Long: schema.Int64, sequence.VInt: {Kind: schema.Int, Bits: 32}, sequence.VLong: schema.Int64,
	sequence.Float: {Kind: schema.Float, Bits: 32}, sequence.Double: schema.Float64,
}

func sequenceColumns(keys, values sequence.Class) (columns []schema.Column, err error) {
	if keys != sequence.Null {
		columns = append(columns, schema.Column{Name: keyColumn, Type: writableTypes[keys]})
	}
	if values != sequence.Null {
		columns = append(columns, schema.Column{Name: valueColumn, Type: writableTypes[values]})
	}
	if columns == nil {
		err = BadInput("the SequenceFile has no columns, as its keys and its values are both NullWritable")
	}
	return columns, err
}

// inferSequenceColumns takes the columns of the first file that has records, or else of the last.
func inferSequenceColumns(d *Driver, files []store.Entry) (columns []tableColumn, err error) {
	var own []schema.Column
	for i, isEmpty := 0, true; i < len(files) && isEmpty && err == nil; i++ {
		err = d.task().ReadListed(files[i], func(in records.Input) error {
			r, err := sequence.Open(in)
			if err != nil {
				return err
			} else if own, err = sequenceColumns(r.KeyClass, r.ValueClass); r.IsEmpty() {
				return nil
			}
			isEmpty = false
			return err
		})
	}
	for _, column := range own {
		columns = append(columns, tableColumn{Column: column})
	}
	return columns, err
}

func (s *tableScan) sequenceInput(paths []In) Input[schema.Row] {
	return Input[schema.Row]{description: "sequence files", source: columnarFilesAt(paths), reader: func(t *engine.Task, visit func(schema.Row) error) engine.ReadPiece {
		scan := &sequenceScan{tableScan: s, task: t, visit: visit, rows: rowSlab{reuses: s.reusesRows}}
		return t.SequenceReader(scan.read)
	}}
}

// sequenceScan is one task's reading of SequenceFiles as a table.
type sequenceScan struct {
	*tableScan
	task  *engine.Task
	visit func(schema.Row) error
	rows  rowSlab
	texts codec.Slab

	// Of the file that is being read:
	path   wire.Path
	stored []schema.Column
	placement
	converts []bool // for each of the scan's columns
}

func (s *sequenceScan) open(keys, values sequence.Class) (err error) {
	if s.stored, err = sequenceColumns(keys, values); err != nil {
		return err
	} else if s.placement, err = s.place(s.task.File, schema.Names(s.stored)); err != nil {
		return err
	}
	s.path, s.converts = s.task.File, make([]bool, len(s.columns))
	for i, column := range s.columns {
		if s.from[i] < 0 {
			continue
		}
		own := s.stored[s.from[i]].Type
		if s.converts[i] = !own.Equal(column.Type); s.converts[i] && !column.isDeclared && own.Kind != column.Type.Kind {
			return BadInput("the column %q is %v in this file, and %v in the first: %s", column.Name, own, column.Type, typeAdvice(column.Name))
		}
	}
	return nil
}

func (s *sequenceScan) read(key, value *sequence.Datum) error {
	if s.path != s.task.File {
		if err := s.open(key.Class, value.Class); err != nil {
			return err
		}
	}
	row := s.rows.next(len(s.columns))
	for i, from := range s.from {
		if from < 0 {
			row[i] = s.constants[i]
			continue
		}
		if s.stored[from].Name == keyColumn {
			row[i] = s.valueOf(key)
		} else {
			row[i] = s.valueOf(value)
		}
		if s.converts[i] {
			var err error
			if row[i], err = s.columns[i].convert(row[i], &s.stored[from].Type); err != nil {
				return s.task.Reject(pairText(key, value), err)
			}
		}
	}
	if kept, err := s.keeps(row); err != nil {
		return s.task.Reject(pairText(key, value), err)
	} else if !kept {
		return nil
	}
	return s.visit(s.rows.take(s.width))
}

func (s *sequenceScan) valueOf(d *sequence.Datum) schema.Value {
	switch d.Class {
	case sequence.Text, sequence.Bytes:
		return schema.TextValue(s.texts.String(d.Bytes))
	case sequence.Float, sequence.Double:
		return schema.FloatValue(d.Float)
	default:
		return schema.IntValue(d.Int)
	}
}

// convert gives a value the column's type. Unless the user has chosen that type, it must change no value.
func (c *scanColumn) convert(v schema.Value, from *schema.Type) (converted schema.Value, err error) {
	switch {
	case from.Kind == schema.String && c.Type.Kind == schema.Bytes:
		return v, nil
	case from.Kind == schema.String && v.Text() == "": // a null, as in CSV
		return schema.Value{}, nil
	case c.isDeclared:
		converted, err = c.Type.Convert(v, from)
	default:
		converted, err = c.Type.ConvertLosslessly(v, from)
	}
	if err != nil {
		err = c.misfit(from.Format(v))
	}
	return converted, err
}

// writeSequenceTable writes two columns as keys and values: in their order, unless their names say otherwise. A lone column is the values, unless it is named key.
func writeSequenceTable(columns []schema.Column, part *bufio.Writer) (func(None, schema.Row) error, error) {
	keys, values := writableColumn{index: -1}, writableColumn{index: -1}
	switch names := schema.Names(columns); {
	case len(names) > 2:
		return nil, BadInput("a SequenceFile has only a key and a value, and the output has the columns %.60q: choose two, as with --select", names)
	case len(names) == 2 && (names[0] == valueColumn || names[1] == keyColumn):
		keys, values = writableColumnAt(columns, 1), writableColumnAt(columns, 0)
	case len(names) == 2:
		keys, values = writableColumnAt(columns, 0), writableColumnAt(columns, 1)
	case slices.Contains(names, keyColumn):
		keys = writableColumnAt(columns, 0)
	case len(names) == 1:
		values = writableColumnAt(columns, 0)
	}
	return func(_ None, row schema.Row) error {
		key, keyErr := keys.datum(row)
		value, valueErr := values.datum(row)
		if err := cmp.Or(keyErr, valueErr); err != nil {
			return err
		}
		return sequence.WriteRecord(part, &key, &value)
	}, startSequenceFile(part, keys.class, values.class)
}

// writableColumn is the keys or the values of an output. With no column, its class is NullWritable.
type writableColumn struct {
	schema.Column
	index int
	class sequence.Class
}

// writableColumnAt gives the class Text to a type that no Writable holds.
func writableColumnAt(columns []schema.Column, index int) writableColumn {
	t := columns[index].Type
	if t.Kind == schema.Uint {
		t = schema.Type{Kind: schema.Int, Bits: 2 * t.Bits}
	}
	class := sequence.Text + sequence.Class(max(slices.IndexFunc(writableTypes[sequence.Text:], t.Equal), 0))
	return writableColumn{columns[index], index, class}
}

func (c *writableColumn) datum(row schema.Row) (d sequence.Datum, err error) {
	if d.Class = c.class; c.index < 0 {
		return d, nil
	}
	switch v := row[c.index]; {
	case c.Type.Kind == schema.String || c.class == sequence.Bytes:
		d.Bytes = bytesOf(v.Text())
	case c.class == sequence.Text:
		d.Bytes, err = c.Type.Append(nil, v)
	case v.IsNull():
		err = BadInput("%s is null, which a SequenceFile's %v cannot be: leave out such rows with --where, or write the column as text with --column-type %s",
			c.Name, c.class, typeOption(c.Name))
	default:
		d.Int, _ = v.Int()
		d.Float = v.Float()
	}
	return d, err
}

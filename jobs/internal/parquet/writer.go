package parquet

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"mrw/jobs/schema"
	"mrw/wire"
)

// rowGroupBytes bounds the plain values and levels of a row group, which wait in memory. It is fixed,
// so that a file's bytes depend only on its rows, and it suits the smallest task.
const rowGroupBytes = 8 << 20

// Writer writes one file. After an error, the file is of no use.
type Writer struct {
	out     io.Writer
	offset  int64
	codec   format.CompressionCodec
	footer  footer
	columns []*fieldWriter
	leaves  []*leafWriter

	rows     int64 // in the row group that is being made
	buffered int   // the size of those rows, in bytes
}

// NewWriter writes nothing yet. Every column is optional.
func NewWriter(out io.Writer, columns []schema.Column, compression wire.OutputCompression) (*Writer, error) {
	w := &Writer{out: out, codec: codecFor(compression), footer: footer{Version: 1, CreatedBy: "mrw version 1"}}
	w.footer.Schema = append(w.footer.Schema, format.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(columns)))})
	for _, column := range columns {
		field, err := w.addField(column, format.Optional, nil, 0, 0)
		if err != nil {
			return nil, invalid("the column %.60q cannot be written as Parquet, as it %v: leave it out, or read it with the type json", column.Name, err)
		}
		w.columns = append(w.columns, field)
	}
	return w, nil
}

// addField adds to the schema, below a parent that has this path and these levels.
func (w *Writer) addField(column schema.Column, how format.FieldRepetitionType, path []string, definition, repetition byte) (*fieldWriter, error) {
	if path = append(path[:len(path):len(path)], column.Name); len(path) >= maxDepth {
		return nil, fmt.Errorf("is nested more than %d deep", maxDepth)
	} else if how == format.Optional {
		definition++
	}
	f, first := &fieldWriter{Type: column.Type, definition: definition}, len(w.leaves)
	add := func(e format.SchemaElement, name string, how format.FieldRepetitionType) {
		e.Name, e.RepetitionType = name, thrift.New(how)
		w.footer.Schema = append(w.footer.Schema, e)
	}
	group, fields := format.SchemaElement{NumChildren: thrift.New(int32(len(f.Fields)))}, f.Fields
	switch {
	case !f.IsNested():
		e := leafElement(&f.Type)
		add(e, column.Name, how)
		w.leaves = append(w.leaves, newLeafWriter(f.Type, &e, path, definition, repetition))
		w.footer.ColumnOrders = append(w.footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	case len(fields) == 0:
		return nil, fmt.Errorf("has a %v with no fields", f.Type)
	case f.Kind == schema.Struct:
		add(group, column.Name, how)
	default:
		outer, inner := format.SchemaElement{NumChildren: thrift.New[int32](1)}, "list"
		if f.Kind == schema.List {
			outer.ConvertedType, outer.LogicalType.Value = thrift.New(deprecated.List), &format.ListType{}
			fields = schema.ListOf(fields[0].Type).Fields
		} else {
			outer.ConvertedType, outer.LogicalType.Value, inner = thrift.New(deprecated.Map), &format.MapType{}, "key_value"
			fields = schema.MapOf(fields[0].Type, fields[1].Type).Fields
		}
		add(outer, column.Name, how)
		add(group, inner, format.Repeated)
		path, definition, repetition = append(path, inner), definition+1, repetition+1
	}
	for i, field := range fields {
		how := format.Optional
		if f.Kind == schema.Map && i == 0 {
			how = format.Required
		}
		child, err := w.addField(field, how, path, definition, repetition)
		if err != nil {
			return nil, err
		}
		f.fields = append(f.fields, child)
	}
	f.leaves, f.repetition, f.name = w.leaves[first:], repetition, column.Name
	return f, nil
}

// Write adds a row, of which it keeps nothing.
func (w *Writer) Write(row schema.Row) error {
	if len(w.columns) == 0 {
		return invalid("a row with no columns cannot be written as Parquet")
	}
	for i, column := range w.columns {
		size, err := column.add(row[i], 0)
		if err != nil {
			return invalid("the column %.60q cannot be written as Parquet: %v", column.name, err)
		}
		w.buffered += size
	}
	if w.rows++; w.buffered >= rowGroupBytes {
		return w.Flush()
	}
	return nil
}

func (w *Writer) put(data []byte) error {
	n, err := w.out.Write(data)
	w.offset += int64(n)
	return err
}

// Flush writes the rows that wait as a row group.
func (w *Writer) Flush() error {
	if w.offset == 0 {
		if err := w.put([]byte(magic)); err != nil {
			return err
		}
	}
	if w.rows == 0 {
		return nil
	}
	encoder := chunkEncoders.Get().(*chunkEncoder)
	defer chunkEncoders.Put(encoder)
	group := format.RowGroup{NumRows: w.rows, FileOffset: w.offset, Ordinal: int16(min(len(w.footer.RowGroups.encoded), math.MaxInt16))}
	for _, leaf := range w.leaves {
		meta, err := encoder.write(w, leaf)
		if err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		leaf.reset()
	}
	group.TotalCompressedSize = w.offset - group.FileOffset
	encoded, err := thrift.Marshal(&compact, &group)
	w.footer.RowGroups.encoded = append(w.footer.RowGroups.encoded, bytes.Clone(encoded))
	w.footer.NumRows, w.rows, w.buffered = w.footer.NumRows+w.rows, 0, 0
	return err
}

// Close writes the rest of the file.
func (w *Writer) Close() error {
	if err := w.Flush(); err != nil {
		return err
	}
	encoded, err := thrift.Marshal(&compact, &w.footer)
	if err != nil {
		return err
	}
	return w.put(append(le.AppendUint32(encoded, uint32(len(encoded))), magic...))
}

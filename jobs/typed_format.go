package jobs

import (
	"bufio"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"mrw/jobs/internal/structs"
	"mrw/jobs/schema"
)

// AsCSVOf is the [Format] that writes CSV with a header. Its columns are the fields of K and then those of V, by the rules
// of [CSVOf], and are named in snake_case unless a tag names them. A K or a V that is not a struct is the column "key" or "value".
func AsCSVOf[K, V any](part *bufio.Writer) (func(K, V) error, error) {
	return typedFormat[K, V](CSVFormat, part)
}

// AsParquet is the [Format] that writes the columns of [AsCSVOf] as Parquet.
func AsParquet[K, V any](part *bufio.Writer) (func(K, V) error, error) {
	return typedFormat[K, V](ParquetFormat, part)
}

// pairFields returns the columns of a pair, as fields of a [Pair].
func pairFields[K, V any]() (structs.Fields, error) {
	keys, keyErr := structs.ForWriting(reflect.TypeFor[K](), "key")
	values, valueErr := structs.ForWriting(reflect.TypeFor[V](), "value")
	if err := cmp.Or(keyErr, valueErr); err != nil {
		return nil, BadInput("%v", err)
	}
	var pair Pair[K, V]
	return slices.Concat(keys, values.Within(unsafe.Offsetof(pair.Value))), nil
}

func typedFormat[K, V any](format TableFormat, part *bufio.Writer) (func(K, V) error, error) {
	fields, err := pairFields[K, V]()
	if err == nil {
		err = checkNames(fields.Columns())
	}
	if err != nil {
		return nil, err
	}
	if p, err := startingPartOf(part, "a format"); err == nil {
		fields = slices.DeleteFunc(fields, func(field structs.Field) bool { return slices.Contains(p.inFolders, field.Name) })
	}
	if len(fields) == 0 {
		return nil, BadInput("a key of type %v and a value of type %v leave no column for the files", reflect.TypeFor[K](), reflect.TypeFor[V]())
	}
	write, err := AsTable(format, fields.Columns())(part)
	var row schema.Row
	pair := new(Pair[K, V])
	return func(key K, value V) (err error) {
		*pair = Pair[K, V]{key, value}
		if row, err = fields.Append(row[:0], unsafe.Pointer(pair)); err != nil {
			return BadInput("in the output, %v", err)
		}
		return write(None{}, row)
	}, err
}

// WritePartitionedBy is [Step.WritePartitioned] with a level of folders for each of some columns, which are
// named as [AsCSVOf] names them. That format and [AsParquet] leave those columns out of the files.
func (s Step[K, V]) WritePartitionedBy(d *Driver, out Out, format Format[K, V], columns ...string) error {
	fields, err := pairFields[K, V]()
	folders := make([]Folder[K, V], len(columns))
	for i := 0; i < len(columns) && err == nil; i++ {
		folders[i], err = folderOf[K, V](d, fields, columns[i])
	}
	if err != nil {
		return d.engine.Fail(err)
	}
	s.step.Description += fmt.Sprint(columns)
	return s.calling(format).WritePartitioned(d, out, func(part *bufio.Writer) (func(K, V) error, error) {
		p, err := startingPartOf(part, "a format")
		if err != nil {
			return nil, err
		}
		p.inFolders = columns
		return format(part)
	}, folders...)
}

func folderOf[K, V any](d *Driver, fields structs.Fields, column string) (Folder[K, V], error) {
	names := schema.Names(fields.Columns())
	i := slices.Index(names, column)
	if i < 0 {
		return Folder[K, V]{}, BadInput("the output is to be partitioned by %q, and its columns are %q", column, names)
	} else if fields[i].Type.IsNested() {
		return Folder[K, V]{}, BadInput("the output cannot be partitioned by %q, which is a %v", column, fields[i].Type)
	}
	field, pair := &fields[i], new(Pair[K, V])
	return Folder[K, V]{Column: column, Value: func(k K, v V) string {
		*pair = Pair[K, V]{k, v}
		value, err := field.Get(unsafe.Pointer(pair))
		if err != nil {
			d.task().Abort(BadInput("in the output, %v", err))
		} else if field.Type.Kind == schema.String {
			return value.Text()
		}
		return field.Type.Format(value)
	}}, nil
}

package jobs

import (
	"bufio"
	"cmp"
	"fmt"
	"reflect"
	"unsafe"

	"mrw/jobs/engine"
	"mrw/jobs/internal/codec"
	"mrw/jobs/internal/sequence"
	"mrw/wire"
)

// VInt is an integer that [AsSequenceFile] writes as a VIntWritable.
type VInt int32

// VLong is an integer that [AsSequenceFile] writes as a VLongWritable.
type VLong int64

// SequenceFile reads Hadoop's SequenceFiles, which are split at their sync markers. K and V are each one of:
//
//	string, []byte  for Text or BytesWritable
//	bool            for BooleanWritable
//	an integer      for any integer Writable; one that does not fit makes its pair a [BadRecord]
//	float32         for FloatWritable
//	float64         for FloatWritable or DoubleWritable
//	None            for NullWritable, or for any other of these, which is then left out
func SequenceFile[K, V any](paths ...In) Input[Pair[K, V]] {
	keys, keyErr := writableOf[K]()
	values, valueErr := writableOf[V]()
	reader := func(t *engine.Task, visit func(Pair[K, V]) error) engine.ReadPiece {
		var slab codec.Slab
		pair := new(Pair[K, V])
		keyField, valueField := reflect.ValueOf(&pair.Key).Elem(), reflect.ValueOf(&pair.Value).Elem()
		return t.SequenceReader(func(key, value *sequence.Datum) error {
			if !canHold(keys, key.Class) || !canHold(values, value.Class) {
				return BadInput("the SequenceFile has pairs of %v and %v, which cannot be read as %v and %v", key.Class, value.Class, keyField.Type(), valueField.Type())
			} else if !setField(keyField, key, &slab) || !setField(valueField, value, &slab) {
				return t.Reject(pairText(key, value), fmt.Errorf("the pair does not fit the types %v and %v", keyField.Type(), valueField.Type()))
			}
			return visit(*pair)
		})
	}
	description := fmt.Sprint("sequence files of ", reflect.TypeFor[Pair[K, V]]())
	return Input[Pair[K, V]]{description: description, source: columnarFilesAt(paths), reader: reader, err: cmp.Or(keyErr, valueErr)}
}

// SequenceFileAsText reads the pairs of any SequenceFile that [SequenceFile] can, as Java's toString gives them.
func SequenceFileAsText(paths ...In) Input[Pair[string, string]] {
	reader := func(t *engine.Task, visit func(Pair[string, string]) error) engine.ReadPiece {
		var slab codec.Slab
		var text []byte
		textOf := func(d *sequence.Datum) string {
			text = d.AppendText(text[:0])
			return slab.String(text)
		}
		return t.SequenceReader(func(key, value *sequence.Datum) error { return visit(Pair[string, string]{textOf(key), textOf(value)}) })
	}
	return Input[Pair[string, string]]{description: "sequence files as text", source: columnarFilesAt(paths), reader: reader}
}

// AsSequenceFile is the [Format] that writes SequenceFiles, with the types of [SequenceFile]. A string is Text, and an integer is
// the smallest of ByteWritable, ShortWritable, IntWritable and LongWritable that holds its type. With --compress, blocks are compressed.
func AsSequenceFile[K, V any](part *bufio.Writer) (func(K, V) error, error) {
	keys, keyErr := writableOf[K]()
	values, valueErr := writableOf[V]()
	pair := new(Pair[K, V])
	keyField, valueField := reflect.ValueOf(&pair.Key).Elem(), reflect.ValueOf(&pair.Value).Elem()
	return func(k K, v V) error {
		*pair = Pair[K, V]{k, v}
		key, value := datumOf(keyField, keys), datumOf(valueField, values)
		return sequence.WriteRecord(part, &key, &value)
	}, cmp.Or(keyErr, valueErr, startSequenceFile(part, keys, values), Extension(part, "."+string(SequenceFormat)))
}

// startSequenceFile has the engine frame the bare records that are written to a part.
func startSequenceFile(part *bufio.Writer, keys, values sequence.Class) error {
	p, err := startingPartOf(part, "a format of SequenceFiles")
	if err == nil {
		p.Sequence = &wire.SequenceForm{Key: keys.String(), Value: values.String()}
	}
	return err
}

func pairText(key, value *sequence.Datum) string {
	return string(value.AppendText(append(key.AppendText(nil), '\t')))
}

var writablesByKind = map[reflect.Kind]sequence.Class{
	reflect.String: sequence.Text, reflect.Bool: sequence.Boolean, reflect.Float32: sequence.Float, reflect.Float64: sequence.Double,
	reflect.Int8: sequence.Byte, reflect.Int16: sequence.Short, reflect.Int32: sequence.Int, reflect.Int64: sequence.Long, reflect.Int: sequence.Long,
	reflect.Uint8: sequence.Short, reflect.Uint16: sequence.Int, reflect.Uint32: sequence.Long,
}

// writableOf returns the class as which a T is written.
func writableOf[T any]() (sequence.Class, error) {
	t := reflect.TypeFor[T]()
	switch class, isKnown := writablesByKind[t.Kind()]; {
	case t == reflect.TypeFor[VInt]():
		return sequence.VInt, nil
	case t == reflect.TypeFor[VLong]():
		return sequence.VLong, nil
	case isKnown:
		return class, nil
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return sequence.Bytes, nil
	case t.Kind() == reflect.Struct && t.NumField() == 0:
		return sequence.Null, nil
	}
	return 0, BadInput("no Writable of a SequenceFile stands for the type %v: use a string, a []byte, a bool, a signed integer, a float or jobs.None", t)
}

// canHold reports whether a type that is written as one class can be read from another.
func canHold(own, stored sequence.Class) bool {
	switch own {
	case sequence.Null, stored:
		return true
	case sequence.Text, sequence.Bytes:
		return stored == sequence.Text || stored == sequence.Bytes
	case sequence.Double:
		return stored == sequence.Float
	default:
		return own.IsInteger() && stored.IsInteger()
	}
}

func setField(field reflect.Value, d *sequence.Datum, slab *codec.Slab) (fits bool) {
	switch kind := field.Kind(); {
	case kind == reflect.String:
		field.SetString(slab.String(d.Bytes))
	case kind == reflect.Slice:
		field.SetBytes(slab.Bytes(d.Bytes))
	case kind == reflect.Bool:
		field.SetBool(d.Int != 0)
	case field.CanInt():
		field.SetInt(d.Int)
		return field.Int() == d.Int
	case field.CanUint():
		field.SetUint(uint64(d.Int))
		return int64(field.Uint()) == d.Int
	case field.CanFloat():
		field.SetFloat(d.Float)
	}
	return true
}

func datumOf(field reflect.Value, class sequence.Class) sequence.Datum {
	d := sequence.Datum{Class: class}
	switch {
	case class == sequence.Text:
		d.Bytes = bytesOf(field.String())
	case class == sequence.Bytes:
		d.Bytes = field.Bytes()
	case class == sequence.Boolean && field.Bool():
		d.Int = 1
	case field.CanInt():
		d.Int = field.Int()
	case field.CanUint():
		d.Int = int64(field.Uint())
	case field.CanFloat():
		d.Float = field.Float()
	}
	return d
}

// bytesOf returns bytes that must not be changed.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

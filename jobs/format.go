package jobs

import (
	"bufio"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
)

// Format starts a part of the output, and returns the function that writes one
// pair to it.
type Format[K, V any] func(part *bufio.Writer) (write func(K, V) error, err error)

// Raw writes the bytes of each key and value, with nothing between or after them.
func Raw(part *bufio.Writer) (func(key, value []byte) error, error) {
	return func(key, value []byte) error {
		_, err := part.Write(append(append(part.AvailableBuffer(), key...), value...))
		return err
	}, nil
}

// Text writes a line for each pair: the key, a TAB and the value, unescaped. A
// struct or a slice is its parts with TABs between, so [None] leaves no trace. A type with
// a String method is written as that says.
func Text[K, V any](part *bufio.Writer) (func(K, V) error, error) {
	appendKey, appendValue := columnsOf[K](), columnsOf[V]()
	return func(key K, value V) error {
		line := appendValue(appendKey(part.AvailableBuffer(), key), value)
		_, err := part.Write(append(line[:max(len(line)-1, 0)], '\n'))
		return err
	}, nil
}

// columnsOf returns a function that appends a T's columns, each with a TAB after it.
func columnsOf[T any]() func([]byte, T) []byte {
	for _, common := range []any{
		func(dst []byte, _ None) []byte { return dst },
		func(dst []byte, s string) []byte { return append(append(dst, s...), '\t') },
		func(dst []byte, n int) []byte { return append(strconv.AppendInt(dst, int64(n), 10), '\t') },
		func(dst []byte, n int64) []byte { return append(strconv.AppendInt(dst, n, 10), '\t') },
	} {
		if quick, ok := common.(func([]byte, T) []byte); ok {
			return quick
		}
	}
	return func(dst []byte, value T) []byte {
		eachColumn(reflect.ValueOf(&value).Elem(), func(column []byte) { dst = append(append(dst, column...), '\t') })
		return dst
	}
}

func eachColumn(value reflect.Value, visit func(column []byte)) {
	if value.CanInterface() {
		if stringer, ok := value.Addr().Interface().(fmt.Stringer); ok {
			visit([]byte(stringer.String()))
			return
		}
	}
	switch kind := value.Kind(); {
	case kind == reflect.String:
		visit([]byte(value.String()))
	case kind == reflect.Struct:
		for _, field := range value.Fields() {
			eachColumn(field, visit)
		}
	case kind == reflect.Pointer && !value.IsNil():
		eachColumn(value.Elem(), visit)
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		visit(value.Bytes())
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range value.Len() {
			eachColumn(value.Index(i), visit)
		}
	case value.CanFloat():
		visit(strconv.AppendFloat(nil, value.Float(), 'f', -1, value.Type().Bits()))
	default:
		visit(fmt.Append(nil, value))
	}
}

// AsJSON writes a line for each pair: {"key": ..., "value": ...} or, if one of the
// two is [None], just the other.
func AsJSON[K, V any](part *bufio.Writer) (func(K, V) error, error) {
	out := json.NewEncoder(part)
	out.SetEscapeHTML(false)
	return func(key K, value V) error {
		switch reflect.TypeFor[None]() {
		case reflect.TypeFor[K]():
			return out.Encode(value)
		case reflect.TypeFor[V]():
			return out.Encode(key)
		}
		return out.Encode(Pair[K, V]{key, value})
	}, nil
}

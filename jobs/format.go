package jobs

import (
	"bufio"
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
	return func(dst []byte, value T) []byte { return appendColumns(dst, reflect.ValueOf(&value).Elem()) }
}

func appendColumns(dst []byte, value reflect.Value) []byte {
	if value.CanInterface() {
		if stringer, ok := value.Addr().Interface().(fmt.Stringer); ok {
			return append(append(dst, stringer.String()...), '\t')
		}
	}
	switch {
	case value.Kind() == reflect.Struct:
		for _, field := range value.Fields() {
			dst = appendColumns(dst, field)
		}
		return dst
	case value.Kind() == reflect.Pointer && !value.IsNil():
		return appendColumns(dst, value.Elem())
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		dst = append(dst, value.Bytes()...)
	case value.Kind() == reflect.Slice || value.Kind() == reflect.Array:
		for i := range value.Len() {
			dst = appendColumns(dst, value.Index(i))
		}
		return dst
	case value.CanFloat():
		dst = strconv.AppendFloat(dst, value.Float(), 'f', -1, value.Type().Bits())
	default:
		dst = fmt.Append(dst, value)
	}
	return append(dst, '\t')
}

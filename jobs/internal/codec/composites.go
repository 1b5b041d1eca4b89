package codec

import (
	"bytes"
	"fmt"
	"reflect"
	"unsafe"

	"mrw/jobs/internal/typeinfo"
)

func (c *compiler) structCoder(t reflect.Type) (coder, error) {
	all := fields{}
	for field := range t.Fields() {
		inner, err := c.compile(field.Type)
		switch tag := field.Tag.Get("mrw"); {
		case typeinfo.OriginOf(field.PkgPath) != typeinfo.Own && leadsToPointer(field.Type):
			return coder{}, fmt.Errorf("%v keeps a pointer in its private field %s, and a copy of that may mean something else: "+
				"use its parts, or wrap it in a type that has MarshalBinary and UnmarshalBinary", t, field.Name)
		case err != nil:
			return coder{}, fmt.Errorf("field %s: %w", field.Name, err)
		case tag == "desc" && c.key:
			inner = descending(inner)
		case tag != "" && tag != "desc":
			return coder{}, fmt.Errorf("field %s: the only tag is `mrw:\"desc\"`, not %q", field.Name, tag)
		}
		for _, f := range inner.asFields() {
			f.offset += field.Offset
			all = append(all, f)
		}
	}
	return all.coder(), nil
}

// Flip inverts every bit in place, which reverses the order of keys of which none is a prefix of another.
func Flip(data []byte) []byte {
	for i := range data {
		data[i] = ^data[i]
	}
	return data
}

// descending reverses an order, which works because no encoding is a prefix of another.
func descending(inner *coder) *coder {
	return &coder{
		encode: func(dst []byte, value unsafe.Pointer, depth int) []byte {
			encoded := inner.encode(dst, value, depth)
			Flip(encoded[len(dst):])
			return encoded
		},
		decode: func(in *reader, value unsafe.Pointer) {
			original := in.data
			in.data = Flip(bytes.Clone(original))
			inner.decode(in, value)
			in.data = original[len(original)-len(in.data):]
		},
	}
}

func (c *compiler) arrayCoder(t reflect.Type) (coder, error) {
	element, err := c.compile(t.Elem())
	length, size := uintptr(t.Len()), t.Elem().Size()
	return coder{
		encode: func(dst []byte, value unsafe.Pointer, depth int) []byte {
			for i := range length {
				dst = element.encode(dst, unsafe.Add(value, i*size), depth)
			}
			return dst
		},
		decode: func(in *reader, value unsafe.Pointer) {
			for i := range length {
				element.decode(in, unsafe.Add(value, i*size))
			}
		},
	}, err
}

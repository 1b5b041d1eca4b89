package codec

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// compiler builds the coder of a type from those of its parts.
type compiler struct {
	key      bool
	compiled map[reflect.Type]*coder // filled before it is complete, so types may refer to themselves
}

func (c *compiler) role() string {
	if c.key {
		return "key"
	}
	return "value"
}

var integerCoders = map[reflect.Kind]coder{
	reflect.Int: integerCoder[int](), reflect.Uint: integerCoder[uint](),
	reflect.Int8: integerCoder[int8](), reflect.Uint8: integerCoder[uint8](),
	reflect.Int16: integerCoder[int16](), reflect.Uint16: integerCoder[uint16](),
	reflect.Int32: integerCoder[int32](), reflect.Uint32: integerCoder[uint32](),
	reflect.Int64: integerCoder[int64](), reflect.Uint64: integerCoder[uint64](),
}

func (c *compiler) compile(t reflect.Type) (_ *coder, err error) {
	if known := c.compiled[t]; known != nil {
		return known, nil
	}
	built := new(coder)
	c.compiled[t] = built
	switch kind := t.Kind(); {
	case !c.key && marshalsItself(t):
		*built = marshalerCoder(t)
	case integerCoders[kind].encode != nil:
		*built = integerCoders[kind]
	case kind == reflect.Bool:
		*built = boolCoder
	case kind == reflect.Float32:
		*built = floatCoder[float32](c.key)
	case kind == reflect.Float64:
		*built = floatCoder[float64](c.key)
	case kind == reflect.String:
		*built = stringCoder
	case isBytes(t):
		*built = bytesCoder
	case kind == reflect.Struct:
		*built, err = c.structCoder(t)
	case kind == reflect.Array:
		*built, err = c.wrap(t, arrayCoder)
	case kind == reflect.Slice:
		*built, err = c.wrap(t, sliceCoder)
	case kind == reflect.Pointer && !c.key:
		*built, err = c.wrap(t, pointerCoder)
	case kind == reflect.Map && !c.key:
		*built, err = c.mapCoder(t)
	default:
		err = fmt.Errorf("a %s cannot hold %v", c.role(), t)
	}
	return built, err
}

// wrap builds the coder of a type that has one type of element.
func (c *compiler) wrap(t reflect.Type, around func(reflect.Type, *coder) coder) (coder, error) {
	element, err := c.compile(t.Elem())
	return around(t, element), err
}

func (c *compiler) structCoder(t reflect.Type) (coder, error) {
	type member struct {
		*coder
		offset uintptr
	}
	var members []member
	for field := range t.Fields() {
		inner, err := c.compile(field.Type)
		switch tag := field.Tag.Get("mrw"); {
		case err != nil:
			return coder{}, fmt.Errorf("field %s: %w", field.Name, err)
		case tag == "desc":
			inner = descending(inner)
		case tag != "":
			return coder{}, fmt.Errorf("field %s: the only tag is `mrw:\"desc\"`, not %q", field.Name, tag)
		}
		members = append(members, member{inner, field.Offset})
	}
	return coder{
		encode: func(dst []byte, value unsafe.Pointer) []byte {
			for _, m := range members {
				dst = m.encode(dst, unsafe.Add(value, m.offset))
			}
			return dst
		},
		decode: func(in *reader, value unsafe.Pointer) {
			for _, m := range members {
				m.decode(in, unsafe.Add(value, m.offset))
			}
		},
	}, nil
}

// descending reverses an order, which works because no encoding is a prefix of another.
func descending(inner *coder) *coder {
	flip := func(data []byte) []byte {
		for i := range data {
			data[i] = ^data[i]
		}
		return data
	}
	return &coder{
		encode: func(dst []byte, value unsafe.Pointer) []byte {
			encoded := inner.encode(dst, value)
			flip(encoded[len(dst):])
			return encoded
		},
		decode: func(in *reader, value unsafe.Pointer) {
			original := in.data
			in.data = flip(bytes.Clone(original))
			inner.decode(in, value)
			in.data = original[len(original)-len(in.data):]
		},
	}
}

func arrayCoder(t reflect.Type, element *coder) coder {
	length, size := uintptr(t.Len()), t.Elem().Size()
	return coder{
		encode: func(dst []byte, value unsafe.Pointer) []byte {
			for i := range length {
				dst = element.encode(dst, unsafe.Add(value, i*size))
			}
			return dst
		},
		decode: func(in *reader, value unsafe.Pointer) {
			for i := range length {
				element.decode(in, unsafe.Add(value, i*size))
			}
		},
	}
}

func at(t reflect.Type, value unsafe.Pointer) reflect.Value { return reflect.NewAt(t, value).Elem() }

func sliceCoder(t reflect.Type, element *coder) coder {
	return coder{
		encode: func(dst []byte, value unsafe.Pointer) []byte {
			slice := at(t, value)
			for i := range slice.Len() {
				dst = element.encode(append(dst, 1), slice.Index(i).Addr().UnsafePointer())
			}
			return append(dst, 0)
		},
		decode: func(in *reader, value unsafe.Pointer) {
			slice := at(t, value)
			for i := 0; in.byte() != 0; i++ {
				slice.Grow(1)
				slice.SetLen(i + 1)
				element.decode(in, slice.Index(i).Addr().UnsafePointer())
			}
		},
	}
}

func pointerCoder(t reflect.Type, element *coder) coder {
	return coder{
		encode: func(dst []byte, value unsafe.Pointer) []byte {
			if target := *(*unsafe.Pointer)(value); target != nil {
				return element.encode(append(dst, 1), target)
			}
			return append(dst, 0)
		},
		decode: func(in *reader, value unsafe.Pointer) {
			if in.byte() != 0 {
				*(*unsafe.Pointer)(value) = reflect.New(t.Elem()).UnsafePointer()
				element.decode(in, *(*unsafe.Pointer)(value))
			}
		},
	}
}

// mapCoder sorts the entries, so that equal maps have equal bytes.
func (c *compiler) mapCoder(t reflect.Type) (coder, error) {
	key, err := c.compile(t.Key())
	if err != nil {
		return coder{}, err
	}
	element, err := c.compile(t.Elem())
	return coder{
		encode: func(dst []byte, value unsafe.Pointer) []byte {
			var entries [][]byte
			k, v := reflect.New(t.Key()), reflect.New(t.Elem())
			for each := at(t, value).MapRange(); each.Next(); {
				k.Elem().SetIterKey(each)
				v.Elem().SetIterValue(each)
				entries = append(entries, element.encode(key.encode([]byte{1}, k.UnsafePointer()), v.UnsafePointer()))
			}
			slices.SortFunc(entries, bytes.Compare)
			return append(append(dst, slices.Concat(entries...)...), 0)
		},
		decode: func(in *reader, value unsafe.Pointer) {
			built := reflect.MakeMap(t)
			for in.byte() != 0 {
				k, v := reflect.New(t.Key()), reflect.New(t.Elem())
				key.decode(in, k.UnsafePointer())
				element.decode(in, v.UnsafePointer())
				built.SetMapIndex(k.Elem(), v.Elem())
			}
			at(t, value).Set(built)
		},
	}, err
}

// marshaler is how time.Time and the types of math/big save themselves.
type marshaler interface {
	gob.GobEncoder
	gob.GobDecoder
}

// marshalsItself passes over a struct that may only have inherited the methods
// from an embedded field, because they would drop its other fields.
func marshalsItself(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.Anonymous {
				return false
			}
		}
	}
	return reflect.PointerTo(t).Implements(reflect.TypeFor[marshaler]())
}

func marshalerCoder(t reflect.Type) coder {
	return coder{
		encode: func(dst []byte, value unsafe.Pointer) []byte {
			data, err := reflect.NewAt(t, value).Interface().(marshaler).GobEncode()
			if err != nil {
				panic(fmt.Errorf("encoding a %v: %w", t, err)) // fails the attempt, as emit returns nothing
			}
			return appendText(dst, data)
		},
		decode: func(in *reader, value unsafe.Pointer) {
			if reflect.NewAt(t, value).Interface().(marshaler).GobDecode(in.text()) != nil {
				in.fail()
			}
		},
	}
}

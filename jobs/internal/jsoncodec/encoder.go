package jsoncodec

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Encoder encodes plain data of one type: that which has no methods to call but those of [time.Time]. It is for one goroutine.
type Encoder struct {
	printer
	encode   encodeFunc
	compiled map[reflect.Type]*encodeFunc // filled before it is complete, so types may refer to themselves
	isPlain  bool
}

type encodeFunc func(p *printer, value reflect.Value)

// NewEncoder compiles the encoder of a type.
func NewEncoder(t reflect.Type) *Encoder {
	e := &Encoder{compiled: map[reflect.Type]*encodeFunc{}, isPlain: true}
	e.encode = e.compile(t)
	return e
}

// Line returns what a [json.Encoder] writes if it does not escape HTML. The line is valid until the next call.
// It declines a value that is not plain, and one for which encoding/json would fail or would replace a byte.
func (e *Encoder) Line(value reflect.Value) (line []byte, ok bool) {
	if !e.isPlain {
		return nil, false
	}
	e.text, e.declined = e.text[:0], false
	e.encode(&e.printer, value)
	e.byte('\n')
	return e.text, !e.declined
}

func (e *Encoder) compile(t reflect.Type) encodeFunc {
	built := e.compiled[t]
	if built == nil {
		built = new(encodeFunc)
		e.compiled[t] = built
		*built = e.byKind(t)
	} else if *built == nil {
		return func(p *printer, value reflect.Value) {
			if p.descend() {
				(*built)(p, value)
				p.depth--
			}
		}
	}
	return *built
}

func (e *Encoder) byKind(t reflect.Type) encodeFunc {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return func(p *printer, value reflect.Value) { p.time(as[time.Time](value)) }
	case t == reflect.TypeFor[json.Number]():
		return func(p *printer, value reflect.Value) { p.number(json.Number(value.String())) }
	case IsMarshaler(t):
	case kind == reflect.String:
		return func(p *printer, value reflect.Value) { p.string(value.String()) }
	case kind == reflect.Bool:
		return func(p *printer, value reflect.Value) { p.text = strconv.AppendBool(p.text, value.Bool()) }
	case reflect.Int <= kind && kind <= reflect.Int64:
		return func(p *printer, value reflect.Value) { p.text = strconv.AppendInt(p.text, value.Int(), 10) }
	case reflect.Uint <= kind && kind <= reflect.Uintptr:
		return func(p *printer, value reflect.Value) { p.text = strconv.AppendUint(p.text, value.Uint(), 10) }
	case kind == reflect.Float32:
		return func(p *printer, value reflect.Value) { printFloat(p, float32(value.Float())) }
	case kind == reflect.Float64:
		return func(p *printer, value reflect.Value) { printFloat(p, value.Float()) }
	case kind == reflect.Interface && t.NumMethod() == 0, t == reflect.TypeFor[map[string]any]():
		return func(p *printer, value reflect.Value) { p.any(value.Interface()) }
	case kind == reflect.Pointer:
		encode := e.compile(t.Elem())
		return orNull(func(p *printer, value reflect.Value) { encode(p, value.Elem()) })
	case kind == reflect.Struct:
		return e.structEncoder(t)
	case kind == reflect.Array:
		return e.listEncoder(t)
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && !IsMarshaler(t.Elem()):
		return orNull(func(p *printer, value reflect.Value) {
			p.text = append(base64.StdEncoding.AppendEncode(append(p.text, '"'), value.Bytes()), '"')
		})
	case kind == reflect.Slice:
		return orNull(e.listEncoder(t))
	case kind == reflect.Map && t.Key().Kind() == reflect.String:
		return orNull(e.mapEncoder(t))
	}
	e.isPlain = false
	return nil
}

// IsMarshaler reports whether a type, or a pointer to it, has a method with which encoding/json would encode it.
func IsMarshaler(t reflect.Type) bool {
	return implements[json.Marshaler](t) || implements[encoding.TextMarshaler](t)
}

func as[T any](value reflect.Value) T {
	typed, _ := reflect.TypeAssert[T](value)
	return typed
}

func orNull(encode encodeFunc) encodeFunc {
	return func(p *printer, value reflect.Value) {
		if value.IsNil() {
			p.any(nil)
		} else {
			encode(p, value)
		}
	}
}

func (e *Encoder) listEncoder(t reflect.Type) encodeFunc {
	encode := e.compile(t.Elem())
	return func(p *printer, value reflect.Value) {
		p.byte('[')
		for i := range value.Len() {
			encode(p, value.Index(i))
			p.byte(',')
		}
		p.close(']')
	}
}

func (e *Encoder) mapEncoder(t reflect.Type) encodeFunc {
	encode, key, elementsType := e.compile(t.Elem()), reflect.New(t.Key()).Elem(), reflect.SliceOf(t.Elem())
	type entry struct {
		key     string
		element reflect.Value
	}
	return func(p *printer, value reflect.Value) {
		entries, elements := make([]entry, 0, value.Len()), reflect.MakeSlice(elementsType, value.Len(), value.Len())
		for at := value.MapRange(); at.Next(); {
			element := elements.Index(len(entries))
			key.SetIterKey(at)
			element.SetIterValue(at)
			entries = append(entries, entry{key.String(), element})
		}
		slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
		p.byte('{')
		for _, entry := range entries {
			p.key(entry.key)
			encode(p, entry.element)
			p.byte(',')
		}
		p.close('}')
	}
}

func (e *Encoder) structEncoder(t reflect.Type) encodeFunc {
	type member struct {
		index     []int
		key       string // with its quotes and colon
		isOmitted func(reflect.Value) bool
		encode    encodeFunc
	}
	var members []member
	for _, f := range fieldsOf(t) {
		e.isPlain = e.isPlain && f.IsExported() && !f.isQuoted()
		members = append(members, member{f.Index, `"` + f.key + `":`, e.omission(f), e.compile(f.Type)})
	}
	return func(p *printer, value reflect.Value) {
		p.byte('{')
		for i := range members {
			m := &members[i]
			if field, err := value.FieldByIndexErr(m.index); err == nil && (m.isOmitted == nil || !m.isOmitted(field)) {
				p.text = append(p.text, m.key...)
				m.encode(p, field)
				p.byte(',')
			}
		}
		p.close('}')
	}
}

// omission returns the test of the options "omitempty" and "omitzero", or nil if the field is always written.
func (e *Encoder) omission(f field) func(reflect.Value) bool {
	ifEmpty, ifZero := slices.Contains(f.options, "omitempty"), slices.Contains(f.options, "omitzero")
	switch kind := f.Type.Kind(); {
	case ifZero && f.Type == reflect.TypeFor[time.Time]():
		return func(value reflect.Value) bool { return as[time.Time](value).IsZero() }
	case ifZero && implements[interface{ IsZero() bool }](pointee(f.Type)):
		e.isPlain = false
	case ifEmpty && (kind == reflect.Array || kind == reflect.Slice || kind == reflect.Map):
		return func(value reflect.Value) bool { return value.Len() == 0 || ifZero && value.IsZero() }
	case ifZero || ifEmpty && kind != reflect.Struct:
		return reflect.Value.IsZero
	}
	return nil
}

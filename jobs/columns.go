package jobs

import (
	"fmt"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"mrw/jobs/internal/typeinfo"
)

// eachColumn visits the text of each column of an addressable value. The text is valid only during the call.
type eachColumn func(value reflect.Value, visit func(column string))

// columnCompiler has the function of each type that it has met, filled in later if the type refers to itself.
type columnCompiler map[reflect.Type]*eachColumn

// columnsOf returns a function that visits a T's columns, or an error if some of a T has no text.
func columnsOf[T any](visit func(column string)) (func(value T), error) {
	for _, common := range []any{
		func(None) {},
		visit,
		func(columns []string) {
			for _, column := range columns {
				visit(column)
			}
		},
	} {
		if quick, ok := common.(func(T)); ok {
			return quick, nil
		}
	}
	each, err := columnCompiler{}.compile(reflect.TypeFor[T]())
	if err != nil {
		return nil, BadInput("a %v cannot be written as text: %v", reflect.TypeFor[T](), err)
	}
	var held T
	return func(value T) {
		held = value
		(*each)(reflect.ValueOf(&held).Elem(), visit)
	}, nil
}

func (c columnCompiler) compile(t reflect.Type) (_ *eachColumn, err error) {
	if c[t] == nil {
		c[t] = new(eachColumn)
		*c[t], err = c.build(t)
	}
	return c[t], err
}

func oneColumn(text func(value reflect.Value) string) (eachColumn, error) {
	return func(value reflect.Value, visit func(string)) { visit(text(value)) }, nil
}

// appendedColumn is [oneColumn] with one buffer for all values.
func appendedColumn(appendText func(dst []byte, value reflect.Value) []byte) (eachColumn, error) {
	var text []byte
	return func(value reflect.Value, visit func(string)) {
		text = appendText(text[:0], value)
		visit(unsafe.String(unsafe.SliceData(text), len(text)))
	}, nil
}

func (c columnCompiler) build(t reflect.Type) (eachColumn, error) {
	switch kind := t.Kind(); {
	case typeinfo.Declares[fmt.Stringer](t):
		return oneColumn(func(value reflect.Value) string { return pointerTo(value).(fmt.Stringer).String() })
	case typeinfo.Is[time.Time](t):
		return oneColumn(func(value reflect.Value) string { return (*time.Time)(value.Addr().UnsafePointer()).String() })
	case kind == reflect.String:
		return oneColumn(reflect.Value.String)
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return appendedColumn(func(dst []byte, value reflect.Value) []byte { return append(dst, value.Bytes()...) })
	case kind == reflect.Float32 || kind == reflect.Float64:
		bits := t.Bits()
		return appendedColumn(func(dst []byte, value reflect.Value) []byte {
			return strconv.AppendFloat(dst, value.Float(), 'f', -1, bits)
		})
	case reflect.Int <= kind && kind <= reflect.Int64 && t.NumMethod() == 0: // with no methods, package fmt would print just the number
		return appendedColumn(func(dst []byte, value reflect.Value) []byte { return strconv.AppendInt(dst, value.Int(), 10) })
	case reflect.Uint <= kind && kind <= reflect.Uintptr && t.NumMethod() == 0:
		return appendedColumn(func(dst []byte, value reflect.Value) []byte { return strconv.AppendUint(dst, value.Uint(), 10) })
	case kind <= reflect.Complex128:
		return oneColumn(printed)
	case kind == reflect.Struct:
		return c.fields(t)
	case kind == reflect.Interface:
		return c.dynamic, nil
	case kind == reflect.Map && !printsWhole(t, true, map[reflect.Type]bool{}):
		return nil, fmt.Errorf("the text of a %v would show addresses or leave out fields: use AsJSON, or a type with a String method", t)
	case kind == reflect.Map:
		return oneColumn(printed)
	case kind != reflect.Slice && kind != reflect.Array && kind != reflect.Pointer:
		return nil, fmt.Errorf("a %v has no text", t)
	}
	element, err := c.compile(t.Elem())
	if t.Kind() != reflect.Pointer {
		return func(value reflect.Value, visit func(string)) {
			for i := range value.Len() {
				(*element)(value.Index(i), visit)
			}
		}, err
	}
	width := widthOf(t.Elem(), map[reflect.Type]bool{})
	return func(value reflect.Value, visit func(string)) {
		if !value.IsNil() {
			(*element)(value.Elem(), visit)
			return
		}
		for range width {
			visit("")
		}
	}, err
}

func printed(value reflect.Value) string { return fmt.Sprint(typeinfo.Exposed(value)) }

func pointerTo(value reflect.Value) any { return typeinfo.Exposed(value).Addr().Interface() }

func (c columnCompiler) fields(t reflect.Type) (eachColumn, error) {
	var members []*eachColumn
	for field := range t.Fields() {
		member, err := c.compile(field.Type)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		members = append(members, member)
	}
	return func(value reflect.Value, visit func(string)) {
		for i, member := range members {
			(*member)(value.Field(i), visit)
		}
	}, nil
}

// widthOf is how many empty columns stand for a nil pointer to t, so that the columns after it keep their places.
func widthOf(t reflect.Type, within map[reflect.Type]bool) (width int) {
	if within[t] || typeinfo.Declares[fmt.Stringer](t) || typeinfo.Is[time.Time](t) {
		return 1
	}
	within[t] = true
	defer delete(within, t)
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			width += widthOf(field.Type, within)
		}
		return width
	case reflect.Array:
		return t.Len() * widthOf(t.Elem(), within)
	case reflect.Pointer:
		return widthOf(t.Elem(), within)
	default:
		return 1
	}
}

// dynamic gives an interface one column, unless only several can show what it holds.
func (c columnCompiler) dynamic(value reflect.Value, visit func(string)) {
	if value.IsNil() {
		visit("")
		return
	}
	held := typeinfo.Exposed(typeinfo.Exposed(value).Elem())
	if printsWhole(held.Type(), true, map[reflect.Type]bool{}) && (held.Kind() != reflect.Pointer || !held.IsNil()) {
		visit(printed(held))
		return
	}
	each, err := c.compile(held.Type())
	if err != nil {
		panic(fmt.Errorf("a %v cannot be written as text: %w", held.Type(), err))
	}
	(*each)(held, visit)
}

// printsWhole reports whether package fmt shows all of a t, and no address. It calls no method of an unexported field.
func printsWhole(t reflect.Type, exported bool, seen map[reflect.Type]bool) bool {
	kind := t.Kind()
	switch stringer := reflect.TypeFor[fmt.Stringer](); {
	case seen[t] || kind == reflect.Interface || exported && t.Implements(reflect.TypeFor[error]()):
		return true
	case exported && t.Implements(stringer) && kind == reflect.Pointer:
		return typeinfo.Declares[fmt.Stringer](t.Elem())
	case exported && t.Implements(stringer):
		return typeinfo.Declares[fmt.Stringer](t)
	case kind == reflect.Struct && reflect.PointerTo(t).Implements(stringer):
		return false
	}
	seen[t] = true
	defer delete(seen, t)
	switch kind {
	case reflect.Struct:
		for field := range t.Fields() {
			if !printsWhole(field.Type, exported && field.IsExported(), seen) {
				return false
			}
		}
		return true
	case reflect.Map:
		return printsWhole(t.Key(), exported, seen) && printsWhole(t.Elem(), exported, seen)
	case reflect.Slice, reflect.Array:
		return printsWhole(t.Elem(), exported, seen)
	default:
		return kind <= reflect.Complex128 || kind == reflect.String
	}
}

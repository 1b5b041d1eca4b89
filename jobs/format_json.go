package jobs

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"mrw/jobs/internal/jsoncodec"
	"mrw/jobs/internal/typeinfo"
)

// AsJSON writes a line for each pair: {"key": ..., "value": ...} or, if one of the two is [None], just
// the other. It writes what [json.Marshal] does, and fails where that would lose something: for
// an unexported field that is not tagged `json:"-"`, say, or a string that is not UTF-8.
func AsJSON[K, V any](part *bufio.Writer) (func(K, V) error, error) {
	var pair Pair[K, V]
	var object any = &pair // a pointer, so that methods of pointers are found
	switch reflect.TypeFor[None]() {
	case reflect.TypeFor[K]():
		object = &pair.Value
	case reflect.TypeFor[V]():
		object = &pair.Key
	}
	checker, t := jsonChecker{}, reflect.TypeOf(object).Elem()
	if err := checker.checkType(t, true); err != nil {
		return nil, BadInput("a %v cannot be written as JSON: %v", t, err)
	}
	var line bytes.Buffer
	out, holdsAny := json.NewEncoder(&line), holdsInterface(t)
	out.SetEscapeHTML(false)
	plain, reflected := jsoncodec.NewEncoder(t), reflect.ValueOf(object).Elem()
	return func(key K, value V) error {
		pair = Pair[K, V]{key, value}
		if text, isPlain := plain.Line(reflected); isPlain {
			_, err := part.Write(text)
			return err
		}
		err := out.Encode(object)
		if err == nil && (holdsAny || bytes.Contains(line.Bytes(), []byte(`\ufffd`))) { // which stands for each byte that is not UTF-8
			err = checker.checkValue(reflect.ValueOf(object))
		}
		if err != nil {
			return BadInput("a pair cannot be written as JSON: %v", err)
		}
		_, err = line.WriteTo(part)
		return err
	}, nil
}

// jsonChecker finds what encoding/json would leave out or change without an error. It holds the types that it has seen.
type jsonChecker map[jsonPlace]bool

type jsonPlace struct {
	t           reflect.Type
	addressable bool
}

// jsonMethod returns the name of the method that encoding/json calls on t, if there is one.
func jsonMethod(t reflect.Type) (name string, declared bool) {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		return "MarshalJSON", typeinfo.Declares[json.Marshaler](t)
	} else if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return "MarshalText", typeinfo.Declares[encoding.TextMarshaler](t)
	}
	return "", false
}

func (c jsonChecker) checkType(t reflect.Type, addressable bool) error {
	if c[jsonPlace{t, addressable}] {
		return nil
	}
	c[jsonPlace{t, addressable}] = true
	method, declared := jsonMethod(t)
	_, onValue := t.MethodByName(method)
	switch kind := t.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Slice && method == "":
		return c.checkType(t.Elem(), true)
	case kind == reflect.Interface:
	case method != "" && !declared && t.NumField() > 1:
		embedded, _ := typeinfo.Embedded(t, method)
		return fmt.Errorf("the %s of its embedded field %s would leave out the other fields: give that field a name", method, embedded.Name)
	case method != "" && !declared:
		return c.checkType(t.Field(0).Type, addressable)
	case method != "" && !onValue && !addressable:
		return fmt.Errorf("only a *%v has the method %s: use a pointer", t, method)
	case method != "":
	case kind == reflect.Array || kind == reflect.Map:
		return c.checkType(t.Elem(), addressable && kind == reflect.Array)
	case kind == reflect.Struct:
		return c.checkFields(t, addressable, map[string]int{}, 0)
	}
	return nil
}

// maxEmbedding ends a struct that embeds a pointer to itself.
const maxEmbedding = 8

// checkFields notes the depth at which each name is, since two equal names at one depth hide each other.
func (c jsonChecker) checkFields(t reflect.Type, addressable bool, depths map[string]int, depth int) (err error) {
	var exported, foreign bool
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		target := field.Type
		if target.Kind() == reflect.Pointer {
			target = target.Elem()
		}
		isFlattened := field.Anonymous && name == "" && target.Kind() == reflect.Struct
		name, exported = cmp.Or(name, field.Name), exported || isWritten(field)
		switch known, isTaken := depths[name]; {
		case field.Tag.Get("json") == "-" || field.Type.Size() == 0 || field.Name == "_":
		case isFlattened && depth > maxEmbedding:
		case isFlattened:
			err = c.checkFields(target, addressable || target != field.Type, depths, depth+1)
		case !isWritten(field) && typeinfo.OriginOf(field.PkgPath) != typeinfo.Own:
			foreign = true
		case !isWritten(field):
			err = errors.New("it is not exported: export it, or tag it `json:\"-\"` to leave it out")
		case isTaken && known == depth:
			err = fmt.Errorf("another field has the name %q too, so neither would be written", name)
		default:
			depths[name] = depth
			err = c.checkType(field.Type, addressable)
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", field.Name, err)
		}
	}
	if foreign && !exported && depth == 0 {
		return fmt.Errorf("a %v has no exported field, and would be written as {}", t)
	}
	return nil
}

func isWritten(field reflect.StructField) bool {
	t := field.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return field.Tag.Get("json") != "-" && (field.IsExported() || field.Anonymous && t.Kind() == reflect.Struct)
}

// checkValue looks at the strings of a value, and at the types that its interfaces hold.
func (c jsonChecker) checkValue(value reflect.Value) (err error) {
	if !value.IsValid() {
		return nil
	}
	switch kind := value.Kind(); {
	case kind == reflect.Interface && !value.IsNil():
		return cmp.Or(c.checkType(value.Elem().Type(), false), c.checkValue(value.Elem()))
	case kind == reflect.Pointer:
		return c.checkValue(value.Elem())
	case value.Type().PkgPath() != "" && jsoncodec.IsMarshaler(value.Type()):
	case kind == reflect.String && !utf8.ValidString(value.String()):
		return fmt.Errorf("the string %.100q is not UTF-8: name the input's encoding with --encoding, or write it as a []byte", value.String())
	case kind == reflect.Struct:
		for field, member := range value.Fields() {
			if isWritten(field) {
				err = cmp.Or(err, c.checkValue(member))
			}
		}
	case kind == reflect.Map:
		for key, element := range value.Seq2() {
			err = cmp.Or(err, c.checkValue(key), c.checkValue(element))
		}
	case kind == reflect.Slice || kind == reflect.Array:
		for i := 0; i < value.Len() && err == nil && value.Type().Elem().Kind() > reflect.Complex128; i++ {
			err = c.checkValue(value.Index(i))
		}
	}
	return err
}

package jobs

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"mrw/jobs/engine"
	"mrw/wire"
)

type (
	// In is an argument that names a file, a folder or a pattern.
	In string
	// Out is the argument that names the job's output folder.
	Out string
)

// String is the path as the user knows it.
func (in In) String() string { return wire.Path(in).String() }

// InOut is the arguments of most jobs: IN... OUT. Embed it to add options.
type InOut struct {
	In  []In
	Out Out
}

// Size is a number of bytes, typed as 512k, 64MB or 1.5GiB.
type Size int64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Size) UnmarshalText(text []byte) error {
	size, err := engine.ParseSize(string(text))
	*s = Size(size)
	return err
}

// parameter is a field of a job's arguments.
type parameter struct {
	engine.Param
	index []int
}

func parametersOf(args reflect.Type) (all []parameter, err error) {
	if args.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the arguments are a %v, not a struct", args)
	}
	repeated, outputs := 0, 0
	for _, field := range reflect.VisibleFields(args) {
		if field.Anonymous && field.Type.Kind() == reflect.Struct {
			continue
		}
		param, err := describeField(field)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		if param.Repeated && param.Flags == nil {
			repeated++
		}
		if param.Role == engine.Output {
			outputs++
		}
		if repeated > 1 || outputs > 1 {
			return nil, fmt.Errorf("field %s: a job has at most one Out, and one slice that is not an option", field.Name)
		}
		all = append(all, parameter{param, field.Index})
	}
	return all, nil
}

func describeField(field reflect.StructField) (param engine.Param, err error) {
	param = engine.Param{Name: strings.ToUpper(field.Name), Help: field.Tag.Get("help"), Switch: field.Type.Kind() == reflect.Bool}
	param.Default, param.Optional = field.Tag.Lookup("default")
	element := field.Type
	if param.Repeated = isRepeated(element); param.Repeated {
		element = element.Elem()
	}
	if names := field.Tag.Get("flag"); names != "" {
		param.Flags = strings.Split(names, ",")
		param.Optional = param.Optional || param.Switch || param.Repeated
	}
	switch element {
	case reflect.TypeFor[In]():
		param.Role = engine.Input
	case reflect.TypeFor[Out]():
		param.Role = engine.Output
	}
	switch {
	case !field.IsExported():
		return param, errors.New("it is not exported")
	case !canParse(element):
		return param, fmt.Errorf("a %v cannot be an argument", element)
	case param.Default != "" && (param.Repeated || param.Role != engine.Plain):
		return param, errors.New("a slice or a path can have no default but the empty one")
	case param.Repeated && (param.Role == engine.Output || param.Flags == nil && param.Optional):
		return param, errors.New("it cannot be a slice")
	}
	return param, nil
}

func parsesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func isRepeated(t reflect.Type) bool { return t.Kind() == reflect.Slice && !parsesItself(t) }

// canParse calls none of the type's methods, as its package may not be initialised yet.
func canParse(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	zero := reflect.Zero(t)
	return parsesItself(t) || t.Kind() == reflect.String || t.Kind() == reflect.Bool || zero.CanInt() || zero.CanUint() || zero.CanFloat()
}

func parseArgs(params []parameter, args reflect.Value, given []wire.Arg) error {
	for _, param := range params {
		texts, field := []string(nil), args.FieldByIndex(param.index)
		for _, arg := range given {
			if arg.Param == param.Name {
				texts = append(texts, arg.Text)
			}
		}
		if texts == nil && !param.Optional {
			return wire.Errorf(wire.ErrInvalid, "%s is needed", param.Label())
		} else if texts == nil && param.Default != "" {
			texts = []string{param.Default}
		}
		for _, text := range texts {
			if err := parseInto(field, text); err != nil {
				return wire.Errorf(wire.ErrInvalid, "%s cannot be %q: %v", param.Label(), text, err)
			}
		}
	}
	for _, arg := range given {
		if !slices.ContainsFunc(params, func(param parameter) bool { return param.Name == arg.Param }) {
			return wire.Errorf(wire.ErrInvalid, "this build of the job has no argument %s", arg.Param)
		}
	}
	if checked, ok := args.Addr().Interface().(interface{ Validate() error }); ok {
		return checked.Validate()
	}
	return nil
}

// parseInto sets value from text or, if it is a slice, appends to it.
func parseInto(value reflect.Value, text string) error {
	if value.Kind() == reflect.Pointer {
		value.Set(reflect.New(value.Type().Elem()))
		value = value.Elem()
	}
	if custom, ok := value.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return custom.UnmarshalText([]byte(text))
	}
	switch {
	case value.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(text)
		value.SetInt(int64(duration))
		return err
	case value.Kind() == reflect.Slice:
		value.Set(reflect.Append(value, reflect.Zero(value.Type().Elem())))
		return parseInto(value.Index(value.Len()-1), text)
	case value.Kind() == reflect.String:
		value.SetString(text)
		return nil
	case value.Kind() == reflect.Bool:
		b, err := strconv.ParseBool(text)
		value.SetBool(b)
		return explain(err, "true or false")
	case value.CanInt():
		n, err := strconv.ParseInt(text, 10, value.Type().Bits())
		value.SetInt(n)
		return explain(err, "a whole number")
	case value.CanUint():
		n, err := strconv.ParseUint(text, 10, value.Type().Bits())
		value.SetUint(n)
		return explain(err, "a whole number with no sign")
	}
	f, err := strconv.ParseFloat(text, value.Type().Bits())
	value.SetFloat(f)
	return explain(err, "a number")
}

func explain(err error, wanted string) error {
	if errors.Is(err, strconv.ErrSyntax) {
		return errors.New("it is not " + wanted)
	}
	return errors.Unwrap(err)
}

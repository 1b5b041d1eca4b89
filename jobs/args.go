package jobs

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"mrw/jobs/engine"
	"mrw/wire"
)

type (
	// In is an argument that names a file, or a folder of them.
	In string
	// Out is the argument that names the job's output folder.
	Out string
)

// InOut is the arguments of most jobs: IN... OUT.
type InOut struct {
	In  []In
	Out Out
}

func paramsOf(args reflect.Type) ([]engine.Param, error) {
	if args.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the arguments are a %v, not a struct", args)
	}
	var params []engine.Param
	repeated, outputs := 0, 0
	for field := range args.Fields() {
		param, element := engine.Param{Name: strings.ToUpper(field.Name)}, field.Type
		_, param.Optional = field.Tag.Lookup("default")
		if param.Repeated = isRepeated(element); param.Repeated {
			element = element.Elem()
			repeated++
		}
		switch element {
		case reflect.TypeFor[In]():
			param.Role = engine.Input
		case reflect.TypeFor[Out]():
			param.Role = engine.Output
			outputs++
		}
		switch {
		case !field.IsExported():
			return nil, fmt.Errorf("field %s is not exported", field.Name)
		case errors.Is(parseInto(reflect.New(element).Elem(), ""), errors.ErrUnsupported):
			return nil, fmt.Errorf("field %s: a %v cannot be an argument", field.Name, element)
		case repeated > 1 || outputs > 1 || param.Repeated && (param.Optional || param.Role == engine.Output):
			return nil, fmt.Errorf("field %s: a job has at most one Out and one slice, which has no default", field.Name)
		}
		params = append(params, param)
	}
	return params, nil
}

func isRepeated(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && !reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func parseArgs(job *engine.Job, args reflect.Value, texts []string) error {
	matched, err := job.Match(len(texts))
	if err != nil {
		return err
	}
	for field, value := range args.Fields() {
		if text := field.Tag.Get("default"); text != "" {
			if err := parseInto(value, text); err != nil {
				return fmt.Errorf("the default of %s: %w", field.Name, err)
			}
		}
	}
	for i, text := range texts {
		if err := parseInto(args.Field(matched[i]), text); err != nil {
			return wire.Errorf(wire.ErrInvalid, "%s cannot be %q: %v", job.Params[matched[i]].Name, text, err)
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
	case value.Kind() == reflect.Slice:
		value.Set(reflect.Append(value, reflect.Zero(value.Type().Elem())))
		return parseInto(value.Index(value.Len()-1), text)
	case value.Kind() == reflect.String:
		value.SetString(text)
		return nil
	case value.CanInt():
		n, err := strconv.ParseInt(text, 10, value.Type().Bits())
		value.SetInt(n)
		return explain(err, "a whole number")
	case value.CanUint():
		n, err := strconv.ParseUint(text, 10, value.Type().Bits())
		value.SetUint(n)
		return explain(err, "a whole number with no sign")
	case value.CanFloat():
		f, err := strconv.ParseFloat(text, value.Type().Bits())
		value.SetFloat(f)
		return explain(err, "a number")
	}
	return errors.ErrUnsupported
}

func explain(err error, wanted string) error {
	if errors.Is(err, strconv.ErrSyntax) {
		return errors.New("it is not " + wanted)
	}
	return errors.Unwrap(err)
}

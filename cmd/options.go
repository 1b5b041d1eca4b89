package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"mrw/jobs/engine"
	"mrw/wire"
)

// option is a flag that parses into a variable of its own type.
func option[T any](into *T, name, usage, defaultText string, parse func(string) (T, error)) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, DefaultText: defaultText, Action: func(_ *cli.Context, text string) (err error) {
		if *into, err = parse(text); err != nil {
			return usagef("--%s cannot be %q: %w", name, text, err)
		}
		return nil
	}}
}

func toggle(into *bool, name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, Destination: into, DisableDefaultText: true}
}

func between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("write a whole number from %d to %d", least, most)
		}
		return n, nil
	}
}

func atLeast[T cmp.Ordered](least T, shown string, parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		value, err := parse(text)
		if err == nil && value < least {
			err = errors.New("the least is " + shown)
		}
		return value, err
	}
}

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if !slices.Contains(choices, T(text)) {
			return "", fmt.Errorf("write one of %q", choices)
		}
		return T(text), nil
	}
}

var parseSize = engine.ParseSize

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, errors.New("write a time such as 90s, 10m or 2h")
	}
	return duration, nil
}

func parseText[T ~string](text string) (T, error) {
	if text == "" {
		return "", errors.New("it is empty")
	}
	return T(text), nil
}

func addressWith(defaultPort int) func(string) (wire.Address, error) {
	return func(text string) (wire.Address, error) { return wire.ParseAddress(text, defaultPort) }
}

// parseAdvertised leaves the port to be filled in, and refuses what names no machine.
func parseAdvertised(text string) (wire.Address, error) {
	address, err := wire.ParseAddress(text, 0)
	if host := address.Host(); err == nil && (host == "" || host == "0.0.0.0" || host == "::") {
		err = errors.New("name the host at which peers can reach this machine")
	}
	return address, err
}

// binariesFlag is --binary. machines is the command's word for where the builds run.
func binariesFlag(names *[]string, machines string) cli.Flag {
	return &cli.GenericFlag{
		Name: "binary", Usage: "for " + machines + " on another platform, use `FILE`, a build of this program for it; may be repeated",
		Value: repeatable{add: func(name string) { *names = append(*names, name) }},
	}
}

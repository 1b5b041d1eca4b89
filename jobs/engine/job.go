package engine

import (
	"slices"
	"strings"

	"mrw/wire"
)

// Job is a job as the command line and the task processes see it.
type Job struct {
	Name, Summary string
	Params        []Param
	// Bind parses the arguments, in which each path is a [wire.Path].
	Bind func(args []string) (Program, error)
}

// Param is one of a job's positional arguments.
type Param struct {
	Name     string
	Role     Role
	Optional bool
	Repeated bool // one or more
}

// Role tells paths from other arguments.
type Role uint8

// The roles.
const (
	Plain Role = iota
	Input
	Output
)

// Usage is the job's arguments as help shows them.
func (j *Job) Usage() string {
	var words []string
	for _, param := range j.Params {
		switch {
		case param.Repeated:
			words = append(words, param.Name+"...")
		case param.Optional:
			words = append(words, "["+param.Name+"]")
		default:
			words = append(words, param.Name)
		}
	}
	return strings.Join(words, " ")
}

// Match returns, for each of count arguments, the index of its parameter.
func (j *Job) Match(count int) ([]int, error) {
	spare := count
	for _, param := range j.Params {
		if !param.Optional {
			spare--
		}
	}
	var matched []int
	for i, param := range j.Params {
		takes := 1
		if param.Repeated {
			takes, spare = 1+max(spare, 0), min(spare, 0)
		} else if param.Optional {
			takes = min(max(spare, 0), 1)
			spare -= takes
		}
		matched = append(matched, slices.Repeat([]int{i}, takes)...)
	}
	if spare != 0 {
		return nil, wire.Errorf(wire.ErrInvalid, "%s takes %s, and got %d %s", j.Name, j.Usage(), count, plural(count, "argument"))
	}
	return matched, nil
}

func plural(count int, noun string) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

package jobs

import (
	"fmt"
	"reflect"

	"mrw/jobs/engine"
	"mrw/wire"
)

// Job is a program that a cluster can run.
type Job struct{ engine engine.Job }

// New defines a job. Its arguments are the fields of the struct A, in order.
//
// A field is an [In], an [Out], a string, a number, or a type with an
// UnmarshalText method. A slice takes one argument or more. Help shows a field by
// its name in capitals, and the tag `default:"..."` makes it optional. If A has
// a method Validate() error, its error is a usage error.
//
// New panics if A is not such a struct.
func New[A any](name, summary string, driver func(*Driver, A) error) *Job {
	params, err := paramsOf(reflect.TypeFor[A]())
	if err != nil {
		panic(fmt.Sprintf("jobs.New(%q): %v", name, err))
	}
	job := &Job{engine.Job{Name: name, Summary: summary, Params: params}}
	job.engine.Bind = func(texts []string) (engine.Program, error) {
		var args A
		err := parseArgs(&job.engine, reflect.ValueOf(&args).Elem(), texts)
		return func(d *engine.Driver) error { return driver(&Driver{engine: d}, args) }, err
	}
	return job
}

// Engine returns the job as the rest of mrw sees it. It is not a stable API.
func (j *Job) Engine() *engine.Job { return &j.engine }

// Driver runs the steps of a job.
type Driver struct {
	engine *engine.Driver
	last   wire.Counters
}

// Printf shows text to the user who submitted the job.
func (d *Driver) Printf(format string, args ...any) { d.engine.Print(fmt.Sprintf(format, args...)) }

// Counter returns a total of the step that ran last: one of the job's own, or one
// of the engine's, such as "map_input_records".
func (d *Driver) Counter(name string) int64 { return d.last[name] }

func (d *Driver) run(step *engine.Step) (*wire.StepResult, error) {
	result, err := d.engine.Run(step)
	if err == nil {
		d.last = result.Counters
	}
	return result, err
}

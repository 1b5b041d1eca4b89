package cmd

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"mrw/client"
	"mrw/jobs/engine"
)

// repeatable is a flag's value that takes every use of the flag, unsplit and untrimmed.
type repeatable struct {
	add      func(text string)
	isSwitch bool
}

func (r repeatable) Set(text string) error {
	r.add(text)
	return nil
}

func (repeatable) String() string { return "" }

// IsBoolFlag tells package flag whether a value follows.
func (r repeatable) IsBoolFlag() bool { return r.isSwitch }

// flagsOf returns a flag for each name of each of the job's options, and panics if a name is taken. The job parses their values.
func flagsOf(job *engine.Job, taken []string, typed *[]client.Flag) (flags []cli.Flag) {
	for _, param := range job.Params {
		for _, name := range param.Flags {
			if slices.Contains(taken, name) {
				panic(fmt.Sprintf("job %s: the option --%s is taken", job.Name, name))
			}
			taken = append(taken, name)
			value := repeatable{func(text string) { *typed = append(*typed, client.Flag{Name: name, Value: text}) }, param.Switch}
			flags = append(flags, jobFlag{&cli.GenericFlag{Name: name, Value: value, Hidden: name != param.Flags[0]}, param})
		}
	}
	return flags
}

// jobFlag shows all the names of an option as one. To the library they are several,
// because it refuses a flag and its alias together.
type jobFlag struct {
	*cli.GenericFlag
	param engine.Param
}

func (f jobFlag) TakesValue() bool { return !f.param.Switch }

func (f jobFlag) String() string {
	var names string
	for _, name := range f.param.Flags {
		names += ", " + "--"[:min(len(name), 2)] + name
	}
	if !f.param.Switch {
		names += " " + f.param.Name
	}
	if f.param.Default != "" {
		return fmt.Sprintf("%s\t%s (default: %s)", names[2:], f.param.Help, f.param.Default)
	}
	return names[2:] + "\t" + f.param.Help
}

package hadoop

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mrw/jobs/engine"
	"mrw/jobs/streaming"
	"mrw/wire"
)

// examples has the job for each of Hadoop's examples whose arguments and results it shares.
var examples = map[string]string{
	"wordcount": "wordcount", "multifilewc": "wordcount", "aggregatewordcount": "wordcount", "grep": "grep", "pi": "pi",
	"wordmean": "wordmean", "wordmedian": "wordmedian", "wordstandarddeviation": "wordstandarddeviation", "secondarysort": "secondarysort",
	"teragen": "teragen", "terasort": "terasort", "teravalidate": "teravalidate",
}

func (s *shell) example(args []string) error {
	names := strings.Join(slices.Sorted(maps.Keys(examples)), ", ")
	if len(args) == 0 {
		return usagef("name an example: %s", names)
	} else if examples[args[0]] == "" {
		return usagef("the example %s is not supported; there are %s", args[0], names)
	}
	job := s.Jobs[slices.IndexFunc(s.Jobs, func(job *engine.Job) bool { return job.Name == examples[args[0]] })]
	properties, operands, err := cutProperties(args[1:])
	if err != nil {
		return exit{misused, err}
	}
	if args[0] == "aggregatewordcount" && len(operands) > 2 {
		if format := strings.Join(operands[3:], " "); format != "" && !strings.EqualFold(format, "textinputformat") {
			return usagef("aggregatewordcount reads only textinputformat, not %s", format)
		}
		properties["mapreduce.job.reduces"], operands = operands[2], operands[:2]
	}
	options, err := optionsFor(properties)
	if err != nil {
		return exit{misused, err}
	}
	params, err := job.Match(len(operands))
	var output string
	for i := 0; i < len(params) && err == nil; i++ {
		if params[i].Role == engine.Output {
			output = operands[i]
		}
		if params[i].Role != engine.Plain {
			operands[i], err = s.stored(operands[i])
		}
	}
	if err != nil {
		return exit{2, err}
	}
	return s.submit(slices.Concat([]string{job.Name}, options, []string{"--"}, operands), output, false)
}

// cutProperties takes the -D flags from the front of args.
func cutProperties(args []string) (streaming.Properties, []string, error) {
	properties := streaming.Properties{}
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		assignment, isProperty := strings.CutPrefix(args[0], "-D")
		if !isProperty {
			return nil, nil, fmt.Errorf("the option %s is not supported", args[0])
		} else if assignment == "" && len(args) > 1 {
			args, assignment = args[1:], args[1]
		}
		if err := properties.Set(assignment); err != nil {
			return nil, nil, err
		} else if name, _, _ := strings.Cut(assignment, "="); strings.HasSuffix(name, ".class") || strings.HasSuffix(name, ".separator") {
			return nil, nil, fmt.Errorf("the property %s would change the result, and only streaming supports it", name)
		}
	}
	return properties, slices.Clone(args), nil
}

// optionsFor returns mrw's flags for the properties.
func optionsFor(properties streaming.Properties) (flags []string, err error) {
	o := wire.Options{Reducers: 1, TaskTimeout: -1}
	if err := properties.Apply(&o); err != nil {
		return nil, err
	} else if o.Reducers == 0 {
		return nil, errors.New("the examples need at least one reducer")
	}
	add := func(wanted bool, flag string) {
		if wanted {
			flags = append(flags, flag)
		}
	}
	add(true, fmt.Sprint("--reducers=", o.Reducers))
	add(o.Replicas > 0, fmt.Sprint("--replicas=", o.Replicas))
	add(o.SplitSize > 0, fmt.Sprint("--split-size=", o.SplitSize))
	add(o.TaskTimeout >= 0, fmt.Sprint("--task-timeout=", o.TaskTimeout))
	add(o.Compress != "", "--compress="+string(o.Compress))
	add(o.Queue != "", "--queue="+string(o.Queue))
	add(o.Priority != 0, fmt.Sprint("--priority=", o.Priority))
	add(o.NoBackups, "--no-backups")
	return flags, nil
}

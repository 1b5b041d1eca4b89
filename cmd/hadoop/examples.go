package hadoop

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mrw/client"
	"mrw/jobs/engine"
	"mrw/jobs/streaming"
	"mrw/jobs/subprocess"
)

// exampleCall is a command line of one of Hadoop's examples, on its way to being one of mrw's job.
type exampleCall struct {
	*shell
	name     string
	operands []string
	flags    []client.Flag
	reducers int // unless a property says otherwise; 0 leaves it to the size of the input
}

// examples has the job for each of Hadoop's examples, and what turns its arguments into the job's if they differ.
var examples = map[string]struct {
	job       string
	translate func(*exampleCall) error
}{
	"wordcount": {job: "wordcount"}, "multifilewc": {job: "wordcount"}, "grep": {job: "grep"}, "pi": {job: "pi"},
	"wordmean": {job: "wordmean"}, "wordmedian": {job: "wordmedian"}, "wordstandarddeviation": {job: "wordstandarddeviation"},
	"teragen": {job: "teragen"}, "terasort": {job: "terasort"}, "teravalidate": {job: "teravalidate"},
	"secondarysort": {job: "secondarysort"}, "sudoku": {job: "sudoku"},

	"aggregatewordcount": {"wordcount", (*exampleCall).aggregate},
	"aggregatewordhist":  {"aggregatewordhist", (*exampleCall).aggregate},
	"bbp":                {"bbp", (*exampleCall).bbp},
	"distbbp":            {"bbp", (*exampleCall).distbbp},
	"pentomino":          {"pentomino", (*exampleCall).pentomino},
	"randomwriter":       {"randomwriter", (*exampleCall).randomWriter},
	"randomtextwriter":   {"randomwriter", (*exampleCall).randomWriter},
	"sort":               {"seqsort", (*exampleCall).sort},
	"join":               {"seqjoin", (*exampleCall).join},
}

func (s *shell) example(args []string) error {
	names := strings.Join(slices.Sorted(maps.Keys(examples)), ", ")
	switch {
	case len(args) == 0:
		return usagef("name an example: %s", names)
	case args[0] == "dbcount":
		return usagef("the example dbcount is not supported: it reads and writes a database through JDBC, which needs Java; export the table, and count its rows with `mrw run group`")
	case examples[args[0]].job == "":
		return usagef("the example %s is not supported; there are %s", args[0], names)
	}
	example, call := examples[args[0]], &exampleCall{shell: s, name: args[0], reducers: 1}
	s.submitsJob = true
	var err error
	if call.operands, err = s.cutGenericOptions(args[1:]); err != nil {
		return err
	} else if err := s.checkForExample(); err != nil {
		return exit{misused, err}
	} else if call.name == "sudoku" {
		return call.sudoku()
	}
	if example.translate != nil {
		if err := example.translate(call); err != nil {
			return err
		}
	}
	if len(call.operands) > 0 && strings.HasPrefix(call.operands[0], "-") {
		return usagef("the option %s is not supported", call.operands[0])
	}
	return call.submitAs(s.Jobs[slices.IndexFunc(s.Jobs, func(job *engine.Job) bool { return job.Name == example.job })])
}

func (c *exampleCall) submitAs(job *engine.Job) error {
	options, err := optionsFor(c.properties, c.reducers)
	if err != nil {
		return exit{misused, err}
	}
	params, err := job.Match(len(c.operands))
	if err != nil {
		return exit{2, err}
	}
	var output string
	request := client.Request{Job: job.Name, Flags: c.flags, Options: options}
	for i, param := range params {
		values, err := c.exampleArguments(c.name, param, c.operands[i])
		if _, hasStatus := errors.AsType[exit](err); hasStatus {
			return err
		} else if err != nil {
			return exit{2, err}
		} else if param.Role == engine.Output {
			output, _ = c.expand(c.operands[i]) // exampleArguments has just done so
		}
		request.Args = append(request.Args, values...)
	}
	return c.submit(request, output, false)
}

// takeLists are the examples whose input is a list of paths, with commas between.
var takeLists = []string{"grep", "multifilewc", "aggregatewordcount", "aggregatewordhist", "sort"}

// exampleArguments returns what mrw's job takes for one operand.
func (s *shell) exampleArguments(example string, param engine.Param, operand string) (values []string, err error) {
	if param.Role == engine.Plain {
		return []string{operand}, nil
	} else if operand, err = s.expand(operand); err != nil {
		return nil, err
	} else if param.Role == engine.Output {
		path, err := s.stored(operand)
		return []string{path}, err
	}
	list := []string{operand}
	if slices.Contains(takeLists, example) {
		list = subprocess.SplitPaths(operand)
	}
	if !param.Repeated || example == "join" { // each of whose operands is one side
		path, err := s.oneInput(list...)
		return []string{client.URL(path)}, err
	}
	paths, err := s.inputs(list...)
	for _, path := range paths {
		values = append(values, client.URL(path))
	}
	return values, err
}

// notInExamples matches the properties that change an example's result, beside those that streaming refuses too.
var notInExamples = regexp.MustCompile(`^textinputformat\.record\.delimiter$|^mapreduce\.(job\.(partitioner|output\.key\.comparator|(in|out)putformat)\.class|output\.textoutputformat\.separator` +
	`|mapper\.regexmapper\.\.group|terasort\.simplepartitioner)$|^mapred\.mapper\.regex\.group$`)

func (s *shell) checkForExample() error {
	for _, name := range slices.Sorted(maps.Keys(s.properties)) {
		if notInExamples.MatchString(name) {
			return s.withSourceFile(name, streaming.UnsupportedError{Name: name, Reason: "the examples do not read it"})
		}
	}
	return s.checkSupported()
}

const reducersProperty = "mapreduce.job.reduces"

// optionsFor returns mrw's options for the properties.
func optionsFor(properties streaming.Properties, reducers int) (client.Options, error) {
	o := client.Options{Reducers: reducers, TaskTimeout: client.DefaultTaskTimeout}
	if err := properties.Apply(&o); err != nil {
		return o, err
	} else if _, isSet := properties[reducersProperty]; isSet && o.Reducers == 0 {
		return o, errors.New("the examples need at least one reducer")
	}
	o.TaskTimeout = cmp.Or(o.TaskTimeout, client.NoTaskTimeout)
	return o, nil
}

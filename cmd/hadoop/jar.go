package hadoop

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mrw/jobs/engine"
	"mrw/jobs/streaming"
	"mrw/wire"
)

// jar goes by the file's name, and never opens it.
func (s *shell) jar(args []string) error {
	switch {
	case len(args) == 0:
		return usagef("jar needs a file's name")
	case strings.Contains(filepath.Base(args[0]), "streaming"):
		return s.streaming(args[1:])
	case strings.Contains(filepath.Base(args[0]), "examples"):
		return s.example(args[1:])
	}
	return usagef("mrw cannot run the Java in %s: it stands in only for Hadoop's streaming and examples jars", args[0])
}

// The exit statuses of Hadoop Streaming.
const (
	failed       = 1
	notFound     = 2
	outputExists = 4
	otherIO      = 5
	interrupted  = 6
)

func (s *shell) streaming(args []string) error {
	translators := map[string]func(string) (string, error){
		"-input": s.stored, "-cacheFile": s.stored, "-cacheArchive": s.stored, "-files": s.local, "-file": s.local, "-archives": s.local,
	}
	args = respell(args)
	var output string
	for i := 0; i+1 < len(args); i++ {
		var err error
		if translate := translators[args[i]]; translate != nil {
			args[i+1], err = translateList(args[i+1], args[i] != "-input", translate)
		} else if args[i] == "-output" {
			output = args[i+1]
			args[i+1], err = s.stored(output)
		}
		if err != nil {
			return err
		}
	}
	if slices.ContainsFunc(args, func(arg string) bool { return arg == "-help" || arg == "-info" }) {
		_, err := s.Run(s.ctx, "submit", "streaming", "--help")
		return err
	}
	background := slices.Contains(args, "-background")
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "-background" })
	return s.submit(append([]string{"streaming"}, args...), output, background)
}

var pathFlag = regexp.MustCompile(`(?s)^-?(-(?:input|output|files?|archives|cacheFile|cacheArchive))(=.*)?$`)

// respell writes each flag that takes paths with one dash, and apart from its value.
func respell(args []string) (plain []string) {
	for _, arg := range args {
		if m := pathFlag.FindStringSubmatch(arg); m == nil {
			plain = append(plain, arg)
		} else if plain = append(plain, m[1]); m[2] != "" {
			plain = append(plain, m[2][1:])
		}
	}
	return plain
}

func translateList(list string, hasLinks bool, translate func(string) (string, error)) (_ string, err error) {
	items := streaming.SplitPaths(list)
	for i := 0; i < len(items) && err == nil; i++ {
		end := strings.IndexByte(items[i], '#')
		if end < 0 || !hasLinks {
			end = len(items[i])
		}
		link := items[i][end:]
		items[i], err = translate(items[i][:end])
		items[i] += link
	}
	return strings.Join(items, ","), err
}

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
	add(o.NoBackups, "--no-backups")
	return flags, nil
}

func (s *shell) submit(job []string, output string, background bool) error {
	if path, err := s.path(output); err == nil && !slices.Contains(job, "--overwrite") {
		if _, err := s.store.Stat(s.ctx, path); err == nil {
			return exit{outputExists, fmt.Errorf("the output directory %s already exists", output)}
		}
	}
	id, err := s.Run(s.ctx, append([]string{"submit", "--detach"}, job...)...)
	switch {
	case s.ctx.Err() != nil && err != nil:
		return exit{interrupted, err}
	case errors.Is(err, fs.ErrNotExist):
		return exit{notFound, err}
	case errors.Is(err, wire.ErrUnavailable):
		return exit{otherIO, err}
	case err != nil:
		return exit{failed, err}
	}
	s.info("Submitted application application_%s", streaming.Serial(id))
	if s.info("Running job: %s", jobName(id)); background {
		return nil
	}
	return s.follow(id, output)
}

package hadoop

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mrw/client"
	"mrw/jobs/engine"
	"mrw/jobs/streaming"
	"mrw/jobs/subprocess"
)

func (s *shell) streaming(args []string) error {
	s.submitsJob = true
	flags, others, err := s.parseStreaming(args)
	if slices.ContainsFunc(others, func(arg string) bool { return slices.Contains([]string{"-h", "-help", "--help", "-info"}, arg) }) {
		_, err := s.ParseOptions(s.ctx, []string{"--help"})
		return err
	}
	if err == nil {
		err = s.configure()
	}
	if err == nil {
		err = s.checkSupported()
	}
	var translated []client.Flag
	var output string
	for i := 0; i < len(flags) && err == nil; i++ {
		var values []string
		if flags[i].Name == "output" && output == "" {
			output, err = s.expand(flags[i].Value)
		} else if flags[i].Name != "output" {
			values, err = s.translate(flags[i])
		}
		for _, value := range values {
			translated = append(translated, client.Flag{Name: flags[i].Name, Value: value})
		}
	}
	if err != nil {
		return err
	} else if output == "" {
		return errors.New("streaming needs -input and -output")
	}
	target, err := s.stored(output)
	if err != nil {
		return err
	}
	background := slices.Contains(others, "-background")
	request, err := s.ParseOptions(s.ctx, slices.DeleteFunc(others, func(arg string) bool { return arg == "-background" }))
	if err != nil {
		return err
	}
	request.Flags = slices.Concat(translated, s.propertyFlags(), []client.Flag{{Name: "output", Value: target}}, request.Flags)
	return s.submit(request, output, background)
}

// genericNames has the generic option that each of these flags of streaming stands for.
var genericNames = map[string]string{"D": "-D", "jobconf": "-D", "conf": "-conf", "dfs": "-fs", "additionalconfspec": "-conf"}

// parseStreaming takes in the generic options, and returns streaming's flags that have
// values. The others are its switches, and mrw's own options.
func (s *shell) parseStreaming(args []string) (flags []client.Flag, others []string, err error) {
	for len(args) > 0 && err == nil {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(args[0], "-"), "-"), "=")
		isFlag := strings.HasPrefix(args[0], "-") && (genericNames[name] != "" || slices.ContainsFunc(streaming.Job.Params, func(param engine.Param) bool {
			return !param.Switch && slices.Contains(param.Flags, name)
		}))
		if !isFlag {
			var isGeneric bool
			if args, isGeneric, err = s.cutGenericOption(args); !isGeneric {
				others, args = append(others, args[0]), args[1:]
			}
			continue
		}
		if args = args[1:]; !hasValue && len(args) == 0 {
			return nil, others, fmt.Errorf("the option -%s needs a value", name)
		} else if !hasValue {
			value, args = args[0], args[1:]
		}
		if generic := genericNames[name]; generic != "" {
			_, _, err = s.cutGenericOption([]string{generic, value})
			continue
		}
		flags = append(flags, client.Flag{Name: name, Value: value})
		for ; streaming.TakesSeveral(name) && len(args) > 0 && !strings.HasPrefix(args[0], "-"); args = args[1:] {
			flags = append(flags, client.Flag{Name: name, Value: args[0]})
		}
	}
	return flags, others, err
}

// translate returns the values that mrw takes for a flag's.
func (s *shell) translate(f client.Flag) (values []string, err error) {
	switch f.Name {
	case "input":
		list, err := s.expand(f.Value)
		if err != nil {
			return nil, err
		}
		paths, err := s.inputs(subprocess.SplitPaths(list)...)
		for _, path := range paths {
			values = append(values, subprocess.EscapeCommas(client.URL(path)))
		}
		return values, err
	case "cacheFile", "cacheArchive":
		return shipped(f.Value, s.stored)
	case "files", "file", "archives":
		return shipped(f.Value, s.local)
	}
	return []string{f.Value}, nil
}

// shipped translates the paths in a list of PATH[#NAME].
func shipped(list string, translate func(string) (string, error)) (values []string, err error) {
	for _, item := range subprocess.SplitPaths(list) {
		name, _, _ := strings.Cut(item, "#")
		path, err := translate(name)
		if err != nil {
			return nil, err
		}
		values = append(values, subprocess.EscapeCommas(path+item[len(name):]))
	}
	return values, nil
}

// A job's arguments can be read by every user of the cluster.
var (
	// secretInFile matches the properties that are kept out of a job if a file has set them.
	secretInFile = regexp.MustCompile(`(?i)password|secret|credential|token`)
	// secretOfS3 matches those that always are, since workers use their own.
	secretOfS3 = regexp.MustCompile(`(?i)^fs\.s3.*(key|keyid|token)$`)
)

// propertyFlags also leaves out a file's properties that refer to a secret, or are about file systems.
func (s *shell) propertyFlags() (flags []client.Flag) {
	public := maps.Clone(s.given)
	maps.DeleteFunc(public, func(name, _ string) bool {
		return secretOfS3.MatchString(name) || s.setIn[name] != "" && secretInFile.MatchString(name)
	})
	for _, name := range slices.Sorted(maps.Keys(public)) {
		if withoutSecrets, _ := public.Expand(public[name]); s.setIn[name] == "" || withoutSecrets == s.properties[name] && !strings.HasPrefix(name, "fs.") {
			flags = append(flags, client.Flag{Name: "D", Value: name + "=" + s.properties[name]})
		}
	}
	return flags
}

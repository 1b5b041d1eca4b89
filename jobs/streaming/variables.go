package streaming

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mrw/jobs/subprocess"
	"mrw/wire"
)

var notInVariables = regexp.MustCompile(`[^A-Za-z0-9]`)

// appendVariables adds to a task's environment what properties such as mapreduce.map.env
// set, then the properties themselves, then -cmdenv. Later entries win.
func (c *config) appendVariables(environment []string, all Properties, kind wire.TaskKind) []string {
	// References to the task's own properties had no value until now.
	expand := func(text string) string {
		expanded, _ := all.Expand(text) // configure has refused cycles
		return expanded
	}
	properties := Properties{}
	for name, value := range all {
		properties[name] = expand(value)
	}
	environment = properties.appendTaskVariables(environment, kind)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		value := properties[name]
		if c.maxVariableLength >= 0 && len(value) > c.maxVariableLength {
			characters := []rune(value)
			value = string(characters[:min(len(characters), c.maxVariableLength)])
		}
		environment = append(environment, notInVariables.ReplaceAllString(name, "_")+"="+value)
	}
	for _, variable := range c.variables {
		environment = append(environment, expand(variable))
	}
	return environment
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// variableUse has the three forms that YARN replaces: $NAME, ${NAME} and {{NAME}}.
	variableUse = regexp.MustCompile(`\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\}|\{\{[A-Za-z_]\w*\}\}`)
)

// appendTaskVariables adds the administrator's variables and then the user's. As in YARN,
// a variable that both set has both values, as a search path does.
func (p Properties) appendTaskVariables(environment []string, kind wire.TaskKind) []string {
	own := "mapreduce.reduce.env"
	if kind == wire.Map {
		own = "mapreduce.map.env"
	}
	current := map[string]string{}
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		current[name] = value
	}
	admins := p.variablesIn("mapreduce.admin.user.env", "")
	for i, variables := range []map[string]string{admins, p.variablesIn(own, p["mapred.child.env"])} {
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			value := variableUse.ReplaceAllStringFunc(variables[name], func(use string) string { return current[strings.Trim(use, "${}")] })
			if _, both := admins[name]; both && i > 0 {
				value = current[name] + ":" + value
			}
			current[name] = value
			environment = append(environment, name+"="+value)
		}
	}
	return environment
}

// variablesIn reads a property of the form A=1,B=2, and those named PROPERTY.A, which win and may hold commas.
func (p Properties) variablesIn(property, otherwise string) map[string]string {
	variables := map[string]string{}
	for item := range strings.SplitSeq(cmp.Or(p[property], otherwise), ",") {
		if name, value, found := strings.Cut(item, "="); found && variableName.MatchString(name) {
			variables[name] = value
		}
	}
	for name, value := range p {
		if name, found := strings.CutPrefix(name, property+"."); found && variableName.MatchString(name) {
			variables[name] = value
		}
	}
	return variables
}

// Serial is what stands for a job in Hadoop's IDs, such as job_SERIAL.
func Serial(job wire.JobID) string {
	hash := fnv.New64a()
	fmt.Fprint(hash, job)
	return fmt.Sprintf("%d_0001", 1e12+hash.Sum64()%9e12)
}

// environment has every property under all its names. Later entries win.
func (c *config) environment(dir *subprocess.Dir, more Properties) []string {
	attempt := dir.Task.Attempt
	task := fmt.Sprintf("%s_%.1s_%06d", Serial(attempt.Job), attempt.Task.Kind, attempt.Task.Index)
	all := maps.Clone(c.properties)
	maps.Copy(all, more)
	maps.Copy(all, Properties{
		"mapreduce.job.id":                            "job_" + Serial(attempt.Job),
		"mapreduce.task.id":                           "task_" + task,
		"mapreduce.task.attempt.id":                   fmt.Sprintf("attempt_%s_%d", task, attempt.Try-1),
		"mapreduce.task.partition":                    strconv.Itoa(attempt.Task.Index),
		"mapreduce.task.ismap":                        strconv.FormatBool(attempt.Task.Kind == wire.Map),
		"mapreduce.output.fileoutputformat.outputdir": dir.Task.Job.Output.String(),
		reducersProperty:                              strconv.Itoa(c.reducers(dir.Task)),
	})
	for old, current := range currentNames {
		if value, given := all[current]; given {
			all[old] = value
		}
	}
	return c.appendVariables(dir.Environment(), all, attempt.Task.Kind)
}

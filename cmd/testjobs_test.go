package cmd

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"strings"
	"time"

	"mrw/jobs"
)

var testJobs = []*jobs.Job{obey, gather, fickle}

// obey does what each line of its input says, and writes the lines with the task's process ID.
var obey = jobs.New("obey", "", func(d *jobs.Driver, args jobs.InOut) error {
	return jobs.Map(jobs.Lines(args.In...), func(t *jobs.Task, line string, emit jobs.Emit[string, int]) error {
		t.Count("test.lines", 1)
		emit(line, os.Getpid())
		return misbehave(line)
	}).Sort().Write(d, args.Out, jobs.Text)
})

func misbehave(order string) error {
	switch verb, file, _ := strings.Cut(order, " "); verb {
	case "panic":
		panic("asked to \x1b[31mpanic")
	case "panic-aside":
		go panic("in another goroutine")
		time.Sleep(patience)
	case "exit":
		fmt.Println("last words")
		os.Exit(3)
	case "fail-once":
		if os.Mkdir(file, 0o700) == nil {
			return errors.New("first time")
		}
	case "stall", "stall-once":
		if _, err := os.Stat(file); err == nil && verb == "stall-once" {
			return nil
		}
		sleeper := exec.Command("sleep", "600")
		if err := sleeper.Start(); err != nil {
			return err
		}
		return errors.Join(os.WriteFile(file, fmt.Appendln(nil, os.Getpid(), sleeper.Process.Pid), 0o600), sleeper.Wait())
	}
	return nil
}

type gatherArgs struct {
	In   jobs.In
	Out  jobs.Out
	Mode string
}

// gather writes, for lines of "key value", each key with its values in order.
var gather = jobs.New("gather", "", func(d *jobs.Driver, args gatherArgs) error {
	pairs := jobs.Map(jobs.Lines(args.In), func(_ *jobs.Task, line string, emit jobs.Emit[string, []string]) error {
		key, value, _ := strings.Cut(line, " ")
		emit(key, []string{value})
		return nil
	}).TotalOrder()
	if args.Mode == "combine" {
		pairs = pairs.Combine(func(left, right []string) []string { return append(left, right...) })
	}
	return jobs.Reduce(pairs, func(_ *jobs.Task, key string, lists iter.Seq[[]string], emit jobs.Emit[string, string]) error {
		var values []string
		for list := range lists {
			values = append(values, list...)
		}
		emit(key, strings.Join(values, ","))
		return nil
	}).Write(d, args.Out, jobs.Text)
})

// fickle builds another step in every process.
var fickle = jobs.New("fickle", "", func(d *jobs.Driver, args struct{ Out jobs.Out }) error {
	return jobs.Map(jobs.Rows(int64(os.Getpid()), 1), func(*jobs.Task, int64, jobs.Emit[int, int]) error { return nil }).Write(d, args.Out, jobs.Text)
})

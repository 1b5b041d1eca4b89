// Package cmd is mrw's command line. A program that hands its jobs to [Main] has all of it:
//
//	func main() { cmd.Main(myJob) }
package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"mrw/client"
	"mrw/cmd/hadoop"
	"mrw/jobs"
	"mrw/jobs/catalog"
	"mrw/jobs/distcp"
	"mrw/jobs/streaming"
)

// Main runs the command line with these jobs beside the compiled-in ones, and exits.
// Call it first thing in main, because workers start the same program to run tasks.
func Main(own ...*jobs.Job) {
	client.ServeTasks(own...)
	all := allJobs(own)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	serveIfAgent(ctx, os.Args[1:])
	ctx = showWaits(ctx, os.Args[1:])
	if args, isHadoop := hadoopArgs(); isHadoop {
		os.Exit(hadoop.Main(ctx, hadoopHost(all), args))
	}
	err := execute(ctx, commands(all), os.Args[1:])
	printFailureAsJSON(os.Args[1:], err)
	os.Exit(exitStatus(err))
}

func allJobs(own []*jobs.Job) []knownJob {
	tools, examples := append(enginesOf(catalog.Tools()), &streaming.Job, &streaming.Exec, &distcp.Job), enginesOf(catalog.Examples())
	return knownJobs(section{"Your jobs", enginesOf(own)}, section{"Tools", tools}, section{"Examples", examples})
}

func commands(all []knownJob) []*cli.Command {
	var commands []*cli.Command
	add := func(category string, more ...*cli.Command) {
		for _, command := range more {
			command.Category = category
			commands = append(commands, command)
		}
	}
	add("Jobs", runCommand(all), submitCommand(all, submit), listCommand(all), jobsCommand(), statusCommand(), waitCommand(), logsCommand(), killCommand(), newCommand())
	add("Cluster", upCommand(), downCommand(), abortOnPanic(withPIDFile(masterCommand())), abortOnPanic(withPIDFile(joinCommand())))
	add("Cluster", workersCommand(), mastersCommand(), drainCommand(), probeCommand(), webCommand(), fsCommand())
	add("More", benchCommand(), chaosCommand(), &cli.Command{Name: "hadoop", Usage: "take Hadoop's own commands, and those of hdfs, mapred and yarn"}, certificateCommand(), completionCommand(), versionCommand())
	applyConventions(commands, "")
	return commands
}

// abortOnPanic makes a node that crashes end by SIGABRT. Go would exit with 2, which
// tells a service manager that the command line is wrong and that a restart cannot help.
func abortOnPanic(command *cli.Command) *cli.Command {
	command.Before = func(*cli.Context) error {
		debug.SetTraceback("crash")
		return nil
	}
	return command
}

func execute(ctx context.Context, commands []*cli.Command, args []string) error {
	app := &cli.App{
		Name: "mrw", Usage: "a MapReduce cluster in one binary", UsageText: "mrw COMMAND ARGS... [options]\n\nExample:\n    " + examples["run"],
		Commands: commands, HideHelpCommand: true, ExitErrHandler: func(*cli.Context, error) {},
	}
	if len(args) > 0 && args[0] == completeArg {
		complete(ctx, app.Commands, args[1:])
		return nil
	}
	if slices.Equal(args, []string{"--version"}) {
		args = []string{"version"}
	}
	args, err := normalize(app.Commands, args)
	if err != nil {
		return err
	}
	return app.RunContext(ctx, append([]string{app.Name}, args...))
}

// usageError is a mistake in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported is a failure that the command has already explained.
var errReported = errors.New("reported")

// reportedError is an error that matches errReported too.
type reportedError struct{ error }

func (r reportedError) Unwrap() []error { return []error{errReported, r.error} }

// report prints err, and returns an error that stands for it and will not be printed again.
func report(err error) error {
	if err != nil && !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "mrw:", printableLine(err.Error()))
		return reportedError{err}
	}
	return err
}

func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	_, inRequest := errors.AsType[*client.UsageError](err)
	if _, inSyntax := errors.AsType[usageError](report(err)); inSyntax || inRequest {
		return 2
	}
	return 1
}

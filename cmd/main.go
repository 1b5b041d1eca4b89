// Package cmd is mrw's command line. A program that hands its jobs to [Main] has all of it:
//
//	func main() { cmd.Main(myJob) }
package cmd

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"mrw/client"
	"mrw/client/deploy"
	"mrw/client/temporary"
	"mrw/cmd/hadoop"
	"mrw/jobs"
	"mrw/jobs/catalog"
	"mrw/jobs/distcp"
	"mrw/jobs/exec"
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
	tools, examples := append(enginesOf(catalog.Tools()), &streaming.Job, &exec.Job, &distcp.Job), enginesOf(catalog.Examples())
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

// serveIfAgent does not return in a process that `mrw up`, `mrw down` or `mrw run` has started on another machine.
func serveIfAgent(ctx context.Context, args []string) {
	agents := map[string]func(context.Context, string) error{deploy.AgentArg: deploy.ServeAgent, temporary.AgentArg: temporary.ServeAgent}
	if len(args) == 2 && agents[args[0]] != nil {
		if err := agents[args[0]](ctx, args[1]); err != nil {
			fmt.Fprintln(os.Stderr, err) // the other end names the host
			os.Exit(1)
		}
		os.Exit(0)
	}
}

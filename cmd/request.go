package cmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"mrw/client"
)

const jobArgsUsage = "JOB ARGS..."

// request is a job as the command line describes it, and how to show its result.
type request struct {
	client.Request
	asJSON    bool
	prints    bool // its output is -
	artifacts artifacts
}

// jobCommand completes a command that has a subcommand for each job.
func jobCommand(command *cli.Command, all []knownJob, action func(*cli.Context, *request) error) *cli.Command {
	r := new(request)
	command.ArgsUsage = jobArgsUsage
	command.Flags = append(r.flags(), command.Flags...)
	command.UsageText = fmt.Sprintf("mrw %s JOB ARGS... [options]", command.Name)
	names := map[cli.Flag][]string{} // Names runs a regular expression, which for every job would delay each command
	for _, flag := range command.Flags {
		names[flag] = flag.Names()
	}
	for _, job := range all {
		var common []cli.Flag
		var taken []string
		for _, flag := range command.Flags {
			if name := names[flag][0]; !slices.Contains(hideable, name) || !job.HasOption(name) {
				common, taken = append(common, flag), append(taken, names[flag]...)
			}
		}
		command.Subcommands = append(command.Subcommands, &cli.Command{
			Name: job.Name, Usage: job.Summary, Description: describe(job.Job), Flags: append(flagsOf(job.Job, taken, &r.Flags), common...),
			UsageText: fmt.Sprintf("mrw %s %s %s [options]", command.Name, job.Name, job.Usage()),
			Action: func(c *cli.Context) error {
				stdout, flush := resultWriter()
				defer flush()
				r.Job, r.Args, r.Stdout = job.Name, c.Args().Slice(), stdout
				return action(c, r)
			},
		})
	}
	return command
}

// withPrepared calls the function withPrepared, and also checks the options that only the command line has.
func (r *request) withPrepared(ctx context.Context, use func(*client.Prepared) error) error {
	return withPrepared(ctx, r.Request, func(prepared *client.Prepared) error {
		if r.prints = prepared.Prints(); r.prints && r.asJSON {
			return usagef("--json and the output - would both use standard output")
		}
		return use(prepared)
	})
}

// withPrepared checks a request, and passes it to use. Inputs that are pipes are files until use returns.
func withPrepared(ctx context.Context, request client.Request, use func(*client.Prepared) error) error {
	prepared, err := client.Prepare(request)
	if err != nil {
		return err
	}
	remove, err := spoolPipes(ctx, prepared.Paths)
	defer remove()
	if err != nil {
		return err
	}
	return use(prepared)
}

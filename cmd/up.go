package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"mrw/client/deploy"
	"mrw/client/hosts"
	"mrw/client/temporary"
	"mrw/internal/pidfile"
	"mrw/wire"
)

func upCommand() *cli.Command {
	var config deploy.Config
	command := &cli.Command{Name: "up", Usage: "start or upgrade a cluster over ssh, on the machines that a file lists", Flags: []cli.Flag{
		toggle(&config.Systemd, "systemd", "run the nodes as your own systemd units, which start at boot"), binariesFlag(&config.Binaries, "hosts"),
	}}
	return hostsCommand(command, &config, deploy.Up)
}

func downCommand() *cli.Command {
	command := &cli.Command{Name: "down", Usage: "stop the nodes that `mrw up` has started, and keep their data"}
	return hostsCommand(command, new(deploy.Config), deploy.Down)
}

// hostsCommand completes a command that works on the hosts of a file.
func hostsCommand(command *cli.Command, config *deploy.Config, action func(context.Context, deploy.Config) error) *cli.Command {
	config.OnChange, config.OnNote = printChange, printNote
	config.OnFailure = func(err *hosts.Error) { _ = report(err) }
	command.ArgsUsage = "HOSTS"
	command.Action = withOperands(func(c *cli.Context) (err error) {
		ctx, stop := catchHangup(c.Context)
		defer stop()
		if config.Hosts, err = hosts.Read(c.Args().First()); err == nil {
			err = action(ctx, *config)
		}
		return asUsage(err)
	})
	return command
}

// asUsage marks an error that a package has found in what the user gave it.
func asUsage(err error) error {
	if errors.Is(err, wire.ErrInvalid) {
		return usageError{err}
	}
	return err
}

func printChange(change deploy.Change) {
	line := fmt.Sprintf("%s: %s %s", change.Host, change.Role, change.Action)
	if change.Address != "" {
		line += fmt.Sprint(", at ", change.Address)
	}
	fmt.Println(printableLine(line))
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

// withPIDFile completes the command of a node.
func withPIDFile(command *cli.Command) *cli.Command {
	command.Flags = append(command.Flags, &cli.StringFlag{
		Name: "pid-file", Usage: "write the process's ID to `FILE`, and keep that locked",
		Action: func(_ *cli.Context, name string) error { return pidfile.Hold(name) },
	})
	return command
}

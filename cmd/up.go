package cmd

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"mrw/client/deploy"
	"mrw/client/hosts"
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

func printChange(change deploy.Change) {
	line := fmt.Sprintf("%s: %s %s", change.Host, change.Role, change.Action)
	if change.Address != "" {
		line += fmt.Sprint(", at ", change.Address)
	}
	fmt.Println(printableLine(line))
}

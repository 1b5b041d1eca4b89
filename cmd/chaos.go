package cmd

import "github.com/urfave/cli/v2"

func chaosCommand() *cli.Command { return &cli.Command{Name: "chaos"} }

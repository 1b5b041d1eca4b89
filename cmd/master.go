package cmd

import (
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"mrw/master"
	"mrw/store"
	"mrw/wire"
)

func daemonLog() *slog.Logger { return slog.New(slog.NewTextHandler(os.Stderr, nil)) }

func masterCommand() *cli.Command {
	var dir string
	config := master.Config{Listen: wire.Address(fmt.Sprint(":", wire.DefaultMasterPort)), Log: daemonLog()}
	return &cli.Command{
		Name: "master", Usage: "start a cluster's master",
		Flags: []cli.Flag{
			option(&dir, "dir", "keep the token and the cluster's state in `DIR`", "~/.mrw/master", parseText),
			option(&config.Listen, "listen", "listen on `HOST:PORT`", "every interface, port 7070", addressWith(wire.DefaultMasterPort)),
			option(&config.Advertise, "advertise", "tell peers to use `HOST:PORT`", "this machine's addresses", parseAdvertised),
			option(&config.RepairDelay, "repair-delay", "copy a worker's blocks again once it has been away for `TIME`", master.DefaultRepairDelay.String(), parseDuration),
		},
		Action: withOperands(func(c *cli.Context) (err error) {
			if dir == "" {
				if dir, err = defaultFolder("master"); err != nil {
					return fmt.Errorf("%w: pass --dir", err)
				}
			}
			folder, err := store.ClaimFolder(dir)
			if err != nil {
				return err
			}
			defer folder.Release()
			config.Folder = folder
			if config.Token, config.Cluster, err = master.Identify(folder); err != nil {
				return err
			}
			m, err := master.Start(config)
			if err != nil {
				return err
			}
			defer m.Stop()
			if err := folder.Save(store.AddressFile, []byte(m.LocalAddress+"\n")); err != nil {
				return err
			}
			printHowToJoin(m.Address, folder.Join(master.TokenFile))
			return m.Wait(c.Context)
		}),
	}
}

func printHowToJoin(address wire.Address, tokenFile string) {
	candidates := address.Candidates()
	if address.IsLoopback() {
		fmt.Printf("The master is up, for this machine only. To add a worker, run:\n\n")
		fmt.Printf("    mrw join %s --token-file %s\n\n", candidates[0], printableLine(tokenFile))
		return
	}
	fmt.Printf("The master is up. To add a worker, copy %s to its machine and run there:\n\n", printableLine(tokenFile))
	fmt.Printf("    mrw join %s --token-file token\n\n", candidates[0])
	if len(candidates) > 1 {
		fmt.Printf("From this machine's other networks, join %s.\n\n", strings.Join(candidates[1:], " or "))
	}
}

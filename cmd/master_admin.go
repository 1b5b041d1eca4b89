package cmd

import (
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"mrw/internal/abspath"
	"mrw/internal/nodedir"
	"mrw/master"
	"mrw/store"
	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/wire/transport"
)

func backupCommand() *cli.Command {
	var options store.Options
	command := &cli.Command{
		Name: "backup", Usage: "save a live cluster's file names and past jobs", ArgsUsage: "FILE", Flags: []cli.Flag{overwriteFlag(&options.Replace)},
	}
	return clientCommand(command, func(c *cli.Context, client *rpc.Client) error {
		name, err := abspath.Of(c.Args().First())
		if err != nil {
			return err
		}
		if err := store.CheckVacant(c.Context, store.Disk{}, wire.SchemeFile.Path(name), store.File, options.Replace); err != nil {
			return err
		}
		if _, err := rpc.FindMasters.Call(c.Context, client, wire.None{}); err != nil { // it waits out an election
			return err
		}
		leader, err := client.Dial(c.Context, transport.ServiceBackup)
		if err != nil {
			return err
		}
		defer leader.Close()
		options.Private = true
		err = store.Save(c.Context, store.Disk{}, wire.SchemeFile.Path(name), options, func(file io.Writer) error {
			_, err := master.ReadBackup(io.TeeReader(transport.WithIdleTimeout(leader), file))
			return err
		})
		if err == nil {
			fmt.Fprintln(os.Stderr, "saved", printableLine(name))
		}
		return err
	})
}

func restoreCommand() *cli.Command {
	command := &cli.Command{Name: "restore", Usage: "make an empty folder into a master's, from a backup and the cluster's token", ArgsUsage: "FILE"}
	return folderCommand(command, func(c *cli.Context, folder *nodedir.Dir, access *credentials) error {
		file, err := os.Open(c.Args().First())
		if err != nil {
			return err
		}
		defer file.Close()
		backup, err := master.ReadBackup(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
		token, err := access.token()
		if err != nil {
			return err
		}
		mayReplace, err := backup.Restore(c.Context, folder, token)
		if err != nil || mayReplace {
			return printHowToStart(folder, err)
		}
		fmt.Fprintf(os.Stderr, "The backup is restored. The cluster still has a master, so this folder will not replace it.\n"+
			"To look at the backup, run `mrw master new-token --dir %[1]s`, and start a master there.\n"+
			"To replace the cluster's masters, stop them and run `mrw master recover --dir %[1]s`.\n", printableLine(folder.Path))
		return nil
	})
}

func recoverCommand() *cli.Command {
	command := &cli.Command{Name: "recover", Usage: "let a stopped master replace all the others at its next start, when most of them are gone for good"}
	return folderCommand(command, func(c *cli.Context, folder *nodedir.Dir, _ *credentials) error {
		return printHowToStart(folder, master.Recover(c.Context, folder))
	})
}

func printHowToStart(folder *nodedir.Dir, err error) error {
	if err == nil {
		fmt.Fprintf(os.Stderr, "Start the cluster's only master with `mrw master --dir %s`.\n", printableLine(folder.Path))
	}
	return err
}

func releaseBlocksCommand() *cli.Command {
	command := &cli.Command{Name: "release-blocks", Usage: "delete, for good, the blocks that are newer than a restored backup"}
	return clientCommand(command, func(c *cli.Context, client *rpc.Client) error {
		blocks, err := rpc.ReleaseBlocks.Call(c.Context, client, wire.None{})
		if err == nil {
			fmt.Fprintln(os.Stderr, "released", english.Plural(blocks, "replica", ""))
		}
		return err
	})
}

func newTokenCommand() *cli.Command {
	command := &cli.Command{Name: "new-token", Usage: "give a stopped master a new token, or the one in --token-file"}
	return folderCommand(command, func(_ *cli.Context, folder *nodedir.Dir, access *credentials) (err error) {
		if !master.BelongsToCluster(folder) {
			return fmt.Errorf("%s is not a master's folder: pass --dir", folder.Path)
		}
		token := transport.NewToken()
		if access.tokenFile != "" {
			if token, err = access.token(); err != nil {
				return err
			}
		}
		os.Remove(folder.Join(webKeyFile)) // it may have leaked too
		if err = master.SaveToken(folder, token); err == nil {
			fmt.Fprintf(os.Stderr, "The new token is in %s. Start every node again with it; nothing that is stored is lost.\n", printableLine(folder.Join(master.TokenFile)))
		}
		return err
	})
}

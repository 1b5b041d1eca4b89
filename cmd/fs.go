package cmd

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"mrw/client"
	"mrw/wire"
)

func fsCommand() *cli.Command {
	return &cli.Command{
		Name: "fs", Usage: "work with the files in a cluster's store",
		UsageText: "mrw fs COMMAND ARGS... [options]\n\nA stored path is /name or mrw:///name, and may be a pattern such as '/logs/2026-*'.",
		Subcommands: []*cli.Command{
			lsCommand(), putCommand(), getCommand(), catCommand(), cpCommand(), mvCommand(), rmCommand(), undeleteCommand(), trashCommand(),
			mkdirCommand(), duCommand(), dfCommand(), getmergeCommand(), setrepCommand(), fsckCommand(),
		},
	}
}

// fsSubcommand runs even if no cluster is known, and then fails only if it turns out to need one.
func fsSubcommand(name, operands, usage string, flags []cli.Flag, action func(context.Context, *client.Files, []string) error) *cli.Command {
	var access credentials
	return &cli.Command{Name: name, ArgsUsage: operands, Usage: usage, Flags: append(flags, access.flags()...), Action: withOperands(func(c *cli.Context) error {
		given := c.Args().Slice()
		if len(given) == 0 {
			given = []string{"/"}
		}
		cluster, err := access.connect()
		if err != nil {
			return action(c.Context, client.FilesWithoutCluster(err, new(copyDisplay).update), given)
		}
		defer cluster.Close()
		return action(c.Context, cluster.Files, given)
	})}
}

// cutTarget splits the operands of a command whose last is its target.
func cutTarget(operands []string) (sources []string, target string) {
	return operands[:len(operands)-1], operands[len(operands)-1]
}

func mkdirCommand() *cli.Command {
	parents := &cli.BoolFlag{Name: "p", Hidden: true} // it always does
	return fsSubcommand("mkdir", "PATH...", "make folders, with their parents", []cli.Flag{parents}, func(ctx context.Context, files *client.Files, operands []string) error {
		for _, operand := range operands {
			if err := files.Mkdir(ctx, operand); err != nil {
				return err
			}
		}
		return nil
	})
}

func mvCommand() *cli.Command {
	return fsSubcommand("mv", "SOURCE... TARGET", "rename files or folders, all or none", nil, func(ctx context.Context, files *client.Files, operands []string) error {
		sources, target := cutTarget(operands)
		return files.Rename(ctx, sources, target)
	})
}

func recursiveFlag(into *bool, usage string) cli.Flag {
	return &cli.BoolFlag{Name: "recursive", Aliases: []string{"r", "R"}, Usage: usage, Destination: into, DisableDefaultText: true}
}

func rmCommand() *cli.Command {
	var recursive, literal, skipTrash bool
	flags := []cli.Flag{
		recursiveFlag(&recursive, "remove folders too, with all that is in them"),
		toggle(&literal, "literal", "never take a path for a pattern, as a script should"),
		skipTrashFlag(&skipTrash),
	}
	return fsSubcommand("rm", "PATH...", "move files to the trash", flags, func(ctx context.Context, files *client.Files, operands []string) error {
		var toRemove []wire.Path
		matched := map[wire.Path]bool{}
		for _, operand := range operands {
			found, err := files.FindStored(ctx, operand)
			if err != nil {
				return err
			}
			named, _ := client.ParseStoredPath(operand)
			for _, entry := range found {
				toRemove = append(toRemove, entry.Path)
				matched[entry.Path] = entry.Path != named
				if matched[entry.Path] && literal {
					return fmt.Errorf("%s does not exist", named)
				} else if entry.Kind == client.Folder && !recursive {
					return fmt.Errorf("%s is a folder: add -r to remove it", entry.Path)
				}
			}
		}
		remove := files.RemoveAll
		if skipTrash {
			remove = files.DeleteAll
		}
		for _, path := range toRemove {
			if err := remove(ctx, client.URL(path)); err != nil {
				return err
			} else if matched[path] {
				fmt.Fprintln(os.Stderr, "removed", printableLine(path.Name()))
			}
		}
		return nil
	})
}

func setrepCommand() *cli.Command {
	return fsSubcommand("setrep", "N PATH...", "change how many replicas files have", nil, func(ctx context.Context, files *client.Files, operands []string) error {
		replicas, err := between(1, wire.MaxReplicas)(operands[0])
		if err != nil {
			return usagef("N cannot be %q: %w", operands[0], err)
		}
		return files.SetReplicas(ctx, replicas, operands[1:]...)
	})
}

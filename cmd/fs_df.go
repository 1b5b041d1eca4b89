package cmd

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"mrw/client"
	"mrw/wire"
)

func dfCommand() *cli.Command {
	var asJSON bool
	command := &cli.Command{Name: "df", Usage: "show the space on each worker, and what balancing has yet to move", Flags: []cli.Flag{jsonFlag(&asJSON)}}
	return withClient(command, func(c *cli.Context, cluster *client.Client) error {
		disks, err := cluster.Files.Disks(c.Context)
		if err == nil {
			err = printRows(asJSON, "WORKER RACK STATE BLOCKS USED FREE NOTE", disks, diskCells)
		}
		if err != nil || asJSON {
			return err
		}
		return printTotals(c.Context, cluster, disks)
	})
}

func diskCells(d wire.DiskStatus) []string {
	if d.Unreported {
		return []string{d.Name, string(d.Rack), string(d.State), "-", "-", "-", ""}
	}
	notes := troubleNotes(d.Troubles)
	if d.Limited && d.Free == 0 {
		notes = append(notes, "at its --disk limit")
	}
	if d.MovingIn > 0 {
		notes = append(notes, humanize.Bytes(uint64(d.MovingIn))+" to receive")
	}
	if d.MovingOut > 0 {
		notes = append(notes, humanize.Bytes(uint64(d.MovingOut))+" to hand over")
	}
	return []string{d.Name, string(d.Rack), string(d.State), fmt.Sprint(d.Blocks), humanize.Bytes(uint64(d.Used)), humanize.Bytes(uint64(d.Free)), strings.Join(notes, "; ")}
}

func troubleNotes(troubles []wire.DiskTrouble) (notes []string) {
	for _, trouble := range troubles {
		notes = append(notes, trouble.String())
	}
	return notes
}

// printTotals writes to standard error, so that each line of the output is a worker.
func printTotals(ctx context.Context, cluster *client.Client, disks []wire.DiskStatus) error {
	var moving, trashed int64
	for _, disk := range disks {
		moving += disk.MovingIn
	}
	if moving > 0 {
		fmt.Fprintf(os.Stderr, "Balancing has %s left to move.\n", humanize.Bytes(uint64(moving)))
	}
	trash, err := cluster.Files.Trash(ctx, "/")
	for _, entry := range trash {
		trashed += entry.Size
	}
	if trashed > 0 {
		fmt.Fprintf(os.Stderr, "The trash holds %s, without replicas. It gives way when its space is needed.\n", humanize.Bytes(uint64(trashed)))
	}
	return err
}

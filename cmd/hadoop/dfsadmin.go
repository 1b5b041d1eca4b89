package hadoop

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"mrw/client"
	"mrw/wire"
)

var dfsadminSyntax = syntax{
	switches: "-report -live -dead -decommissioning -printTopology", valued: "-safemode", advice: dfsadminAdvice,
	usage: "hdfs dfsadmin -report [-live] [-dead] [-decommissioning] | -printTopology | -safemode get|wait|leave",
}

func (s *shell) dfsadmin(args []string) error {
	switch given, operands, err := dfsadminSyntax.parse(args); {
	case err != nil:
		return err
	case len(operands) > 0:
	case given["-safemode"] != "" && len(given) == 1:
		return s.safemode(given["-safemode"])
	case given["-printTopology"] != "" && len(given) == 1:
		return s.printTopology()
	case given["-report"] != "" && given["-safemode"]+given["-printTopology"] == "":
		return s.printReport(given)
	}
	return dfsadminSyntax.refuse("dfsadmin takes one command")
}

// safemode reports safe mode while a new leader waits for some blocks to be reported. Unlike HDFS, the store takes writes meanwhile.
func (s *shell) safemode(action string) error {
	switch action {
	case "get":
		if blocks, err := s.files.UnreportedBlocks(s.ctx); err != nil {
			return err
		} else if blocks > 0 {
			fmt.Println("Safe mode is ON")
			fmt.Fprintf(os.Stderr, "The master has just started, and waits for workers to report %d blocks. Files can be written meanwhile.\n", blocks)
			return nil
		}
	case "wait", "leave", "forceExit":
		if err := s.files.AwaitReports(s.ctx); err != nil {
			return err
		}
	case "enter":
		return usagef("-safemode enter is not supported, as the store cannot be made read-only: `mrw master backup` saves it while it runs, and `mrw drain` takes a worker out")
	default:
		return dfsadminSyntax.refuse("-safemode cannot be " + action)
	}
	fmt.Println("Safe mode is OFF")
	return nil
}

func (s *shell) printTopology() error {
	workers, err := s.client.Workers(s.ctx)
	workers = slices.DeleteFunc(workers, func(w wire.WorkerStatus) bool { return !w.State.Connected() })
	for i, w := range workers {
		if i == 0 || workers[i-1].Rack != w.Rack {
			fmt.Printf("Rack: %s\n", s.Printable(rackPath(w.Rack)))
		}
		fmt.Printf("   %s (%s)\n", w.Address, s.Printable(w.Name))
	}
	return err
}

func withUnit(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	return size(bytes, switches{"h": true}) + "B"
}

func printSpace(space client.Space, capacities ...string) {
	for _, name := range capacities {
		fmt.Printf("%s Capacity: %d (%s)\n", name, space.Size, withUnit(space.Size))
	}
	fmt.Printf("DFS Remaining: %d (%s)\nDFS Used: %d (%s)\nDFS Used%%: %.2f%%\n", space.Free, withUnit(space.Free), space.Used, withUnit(space.Used), percent(space.Used, space.Size))
}

func (s *shell) printReport(given map[string]string) error {
	health, healthErr := s.files.StoreHealth(s.ctx)
	if healthErr != nil {
		return healthErr
	}
	disks, disksErr := s.files.Disks(s.ctx)
	workers, workersErr := s.client.Workers(s.ctx)
	if err := errors.Join(disksErr, workersErr); err != nil {
		return err
	}
	printSpace(client.SpaceOf(disks...), "Configured", "Present")
	fmt.Printf("Replicated Blocks:\n\tUnder replicated blocks: %d\n\tMissing blocks: %d\n", health.UnderReplicated, health.Missing)
	fmt.Print("\n-------------------------------------------------\n")
	addresses := map[wire.WorkerID]wire.Address{}
	for _, w := range workers {
		addresses[w.ID] = w.Address
	}
	for _, group := range []struct {
		option, heading string
		has             func(wire.WorkerState) bool
	}{
		{"-live", "Live", wire.WorkerState.Connected},
		{"-dead", "Dead", func(state wire.WorkerState) bool { return state == wire.Lost || state == wire.Drained }},
		{"-decommissioning", "Decommissioning", func(state wire.WorkerState) bool { return state == wire.Draining }},
		{"", "In maintenance", func(state wire.WorkerState) bool { return state == wire.Maintenance }},
	} {
		members := slices.DeleteFunc(slices.Clone(disks), func(disk wire.DiskStatus) bool { return !group.has(disk.State) })
		if given[group.option] == "" && (len(given) > 1 || len(members) == 0 && group.option != "-live") {
			continue
		}
		fmt.Printf("%s datanodes (%d):\n\n", group.heading, len(members))
		for _, disk := range members {
			s.printDatanode(disk, addresses[disk.ID])
		}
	}
	return nil
}

// printDatanode gives no figures for a worker that is not connected, as they may be out of date.
func (s *shell) printDatanode(disk wire.DiskStatus, address wire.Address) {
	status := "Normal"
	if special, ok := map[wire.WorkerState]string{wire.Draining: "Decommission in progress", wire.Drained: "Decommissioned", wire.Maintenance: "In maintenance"}[disk.State]; ok {
		status = special
	}
	fmt.Printf("Name: %s (%s)\nHostname: %[2]s\nRack: %s\nDecommission Status : %s\n", address, s.Printable(disk.Name), s.Printable(rackPath(disk.Rack)), status)
	if disk.State.Connected() {
		printSpace(client.SpaceOf(disk), "Configured")
		fmt.Printf("Num of Blocks: %d\n", disk.Blocks)
	}
	for _, trouble := range disk.Troubles {
		fmt.Printf("Disk: %s\n", s.Printable(trouble.String()))
	}
	fmt.Println()
}

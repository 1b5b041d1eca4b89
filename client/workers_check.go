package client

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"mrw/wire"
	"mrw/wire/rpc"
)

// ProblemKind is what [Client.CheckWorkers] has found wrong.
type ProblemKind string

// The kinds of problem.
const (
	Unreachable ProblemKind = "unreachable"
	DiskFull    ProblemKind = "disk_full"
	DiskFailed  ProblemKind = "disk_failed"
	SlowMachine ProblemKind = "slow_machine" // its network is slow, whoever is at the other end
	SlowLink    ProblemKind = "slow_link"    // only between these two
)

// Problem is one of a worker, or of a pair of them. Its JSON form is part of the command line.
type Problem struct {
	From   string      `json:"from"`
	To     string      `json:"to"` // empty unless the problem is a pair's
	Reason string      `json:"reason"`
	Kind   ProblemKind `json:"kind"`
}

// WorkersCheck is the result of [Client.CheckWorkers].
type WorkersCheck struct {
	Workers  int // that are connected, and so were checked
	Problems []Problem
	// LinkRate is the bytes per second of a typical link, or zero if the workers share one machine.
	LinkRate float64
}

// CheckWorkers looks for workers that cannot reach each other, full and failed disks, and slow links.
func (c *Client) CheckWorkers(ctx context.Context) (WorkersCheck, error) {
	workers, err := c.Workers(ctx)
	if err != nil {
		return WorkersCheck{}, err
	}
	workers = slices.DeleteFunc(workers, func(w wire.WorkerStatus) bool { return !w.State.Connected() })
	disks, err := c.Files.Disks(ctx)
	if err != nil {
		return WorkersCheck{}, err
	}
	unreachable, broken, err := c.checkConnections(ctx, workers)
	if err != nil {
		return WorkersCheck{}, err
	}
	slow, rate, err := c.checkLinks(ctx, workers, broken)
	return WorkersCheck{len(workers), slices.Concat(unreachable, diskProblems(disks), slow), rate}, err
}

// connection is from the worker that dials to the one that listens.
type connection struct{ from, to wire.WorkerID }

func (c *Client) checkConnections(ctx context.Context, workers []wire.WorkerStatus) (problems []Problem, broken map[connection]bool, _ error) {
	var addresses []wire.Address
	for _, w := range workers {
		addresses = append(addresses, w.Address)
	}
	reasons, failures := make([][]string, len(workers)), make([]error, len(workers))
	var probing errgroup.Group
	probing.SetLimit(16)
	for i, from := range workers {
		probing.Go(func() error {
			reasons[i], failures[i] = rpc.ProbePeers.Call(ctx, c.conn, wire.ProbeQuery{Worker: from.ID, Peers: addresses})
			return ctx.Err()
		})
	}
	if err := probing.Wait(); err != nil {
		return nil, nil, err
	}
	broken = map[connection]bool{}
	for i, from := range workers {
		if failures[i] != nil {
			problems = append(problems, Problem{from.Name, "the master", failures[i].Error(), Unreachable})
			continue
		}
		for k, reason := range reasons[i] {
			if reason != "" && k != i {
				problems = append(problems, Problem{from.Name, workers[k].Name, reason, Unreachable})
				broken[connection{from.ID, workers[k].ID}] = true
			}
		}
	}
	return problems, broken, nil
}

// diskProblems leaves out a worker that has only reached its --disk, which reports no trouble.
func diskProblems(disks []wire.DiskStatus) (problems []Problem) {
	for _, disk := range disks {
		if !disk.State.Connected() {
			continue
		}
		for _, trouble := range disk.Troubles {
			kind := DiskFailed
			if trouble.Failure == "" {
				kind = DiskFull
			}
			problems = append(problems, Problem{From: disk.Name, Reason: trouble.String(), Kind: kind})
		}
		if disk.Failure != "" && len(disk.Troubles) == 0 {
			problems = append(problems, Problem{From: disk.Name, Reason: "its disk has failed: " + disk.Failure, Kind: DiskFailed})
		}
	}
	return problems
}

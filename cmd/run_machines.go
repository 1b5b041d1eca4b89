package cmd

import (
	"context"

	"github.com/urfave/cli/v2"

	"mrw/client"
	"mrw/client/hosts"
	"mrw/client/private"
	"mrw/client/temporary"
	"mrw/wire"
)

// machineOptions say where `mrw run` starts its cluster, if not on this machine.
type machineOptions struct {
	hostsFile string
	slurm     bool
	binaries  []string
}

func (m *machineOptions) flags() []cli.Flag {
	return []cli.Flag{
		option(&m.hostsFile, "hosts", "start the cluster over ssh, on the machines that `FILE` lists", "", parseText),
		toggle(&m.slurm, "slurm", "start the cluster on the nodes of this Slurm allocation"),
		binariesFlag(&m.binaries, "hosts"),
	}
}

// clusterStarter starts a cluster for one job.
type clusterStarter func(context.Context, *client.Prepared) (_ *client.Client, stop func(), _ error)

// starter finds the mistakes in the options and the hosts file before any input is read.
func (m *machineOptions) starter(config private.Config, options wire.Options) (clusterStarter, error) {
	switch isLocal := m.hostsFile == "" && !m.slurm; {
	case isLocal && len(m.binaries) > 0:
		return nil, usagef("--binary is for other machines, and needs --hosts or --slurm")
	case isLocal:
		return func(ctx context.Context, _ *client.Prepared) (*client.Client, func(), error) {
			cluster, err := startPrivate(ctx, config, options)
			if err != nil {
				return nil, nil, err
			}
			return cluster.Client, cluster.Stop, nil
		}, nil
	case m.hostsFile != "" && m.slurm:
		return nil, usagef("give only one of --hosts and --slurm")
	case config.Workers > 0:
		return nil, usagef("with --hosts or --slurm each machine has one worker, so leave out --workers")
	case m.slurm:
		return m.temporaryStarter(config, options, temporary.UnderSlurm), nil
	}
	lines, err := hosts.Read(m.hostsFile)
	return m.temporaryStarter(config, options, func(ctx context.Context, config temporary.Config) (*temporary.Cluster, error) {
		return temporary.OverSSH(ctx, lines, config)
	}), asUsage(err)
}

func (m *machineOptions) temporaryStarter(local private.Config, options wire.Options, start func(context.Context, temporary.Config) (*temporary.Cluster, error)) clusterStarter {
	return func(ctx context.Context, job *client.Prepared) (*client.Client, func(), error) {
		cluster, err := start(ctx, temporary.Config{
			Budget: local.Budget, Dir: local.Dir, Binaries: m.binaries, Job: job, OnNote: printNote, OnCopy: new(copyDisplay).update,
		})
		if err != nil {
			return nil, nil, asUsage(err)
		} else if options.TaskMemory > cluster.Memory {
			cluster.Stop()
			return nil, nil, taskMemoryError(cluster.Memory)
		}
		return cluster.Client, cluster.Stop, nil
	}
}

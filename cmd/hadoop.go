package cmd

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"mrw/cmd/hadoop"
	"mrw/wire"
)

// hadoopArgs returns the arguments of `mrw hadoop`, or of the binary under one of Hadoop's names.
func hadoopArgs() (args []string, isHadoop bool) {
	if slices.Contains(hadoop.Names, filepath.Base(os.Args[0])) {
		return os.Args[1:], true
	} else if len(os.Args) > 1 && os.Args[1] == "hadoop" {
		return os.Args[2:], true
	}
	return nil, false
}

func hadoopHost(all []knownJob) hadoop.Host {
	return hadoop.Host{
		Jobs: runnable(all), Connect: new(credentials).connect, Printable: printableLine,
		Run: func(ctx context.Context, args ...string) (job wire.JobID, err error) {
			err = execute(ctx, all, args, func(detached wire.JobID) { job = detached })
			return job, err
		},
	}
}

package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"mrw/client"
	"mrw/wire"
	"mrw/wire/rpc"
)

// In Hadoop's standalone mode, plain paths are on this machine and jobs run here. Where paths are never depends
// on whether a master answers, or else an outage would turn a removal from the store into one from the working folder.

const (
	frameworkProperty = "mapreduce.framework.name"
	standaloneRemedy  = "to work on this machine with no cluster, add -fs file:/// or -jt local"
)

// connect leaves the reason in s.noCluster if there is no cluster to connect to. It dials nothing.
func (s *shell) connect() {
	if s.client, s.noCluster = s.Connect(); s.noCluster == nil {
		s.files = s.client.Files
		return
	}
	if errors.Is(s.noCluster, client.ErrNoMaster) {
		s.noCluster = fmt.Errorf("%w; %s", s.noCluster, standaloneRemedy)
	}
	s.files = client.FilesWithoutCluster(s.noCluster, nil)
}

// withRemedy mentions standalone mode if a master is known but does not answer, as when it was stopped long ago.
// Advice to add -fs file:/// is no use to a command that names the store in spite of it.
func (s *shell) withRemedy(err error) error {
	if s.noCluster != nil || s.root.Scheme() != wire.SchemeCluster || !errors.Is(err, client.ErrNoMaster) {
		return err
	}
	return fmt.Errorf("%w; %s", err, standaloneRemedy)
}

// knowsNoCluster reports whether no master is named, and this machine has none.
func (s *shell) knowsNoCluster() bool { return errors.Is(s.noCluster, client.ErrNoMaster) }

// framework is "local", another name, or "" if the properties do not say.
func (s *shell) framework() string {
	tracker := cmp.Or(s.properties["mapreduce.jobtracker.address"], s.properties["mapred.job.tracker"])
	return strings.ToLower(strings.TrimSpace(cmp.Or(s.properties[frameworkProperty], tracker)))
}

// runsHere reports whether a job gets a private cluster, as under `mrw run`. Such a cluster cannot reach the store.
func (s *shell) runsHere(prepared *client.Prepared) bool {
	switch usesStore := slices.ContainsFunc(prepared.Paths, func(arg client.PathArg) bool { return arg.Path.Scheme() == wire.SchemeCluster }); {
	case usesStore:
		if s.framework() == "local" && s.noCluster == nil {
			s.info("The job uses the cluster's store, so it runs on the cluster")
		}
		return false
	case s.framework() != "":
		return s.framework() == "local"
	case s.root.Scheme() != wire.SchemeFile:
		return false
	case s.noCluster != nil || os.Getenv("MRW_MASTER") != "":
		return s.knowsNoCluster()
	}
	_, err := rpc.FindMasters.CallOnce(s.ctx, s.client.RPC(), wire.None{}) // this machine's master may have been stopped long ago
	return err != nil && !errors.Is(err, wire.ErrNoLeader)
}

// withMaster completes a command that is about the cluster itself.
func withMaster(command func(*shell, []string) error) func(*shell, []string) error {
	return func(s *shell, args []string) error {
		args, err := s.cutGenericOptions(args)
		switch {
		case err != nil:
			return err
		case s.knowsNoCluster():
			return errors.Unwrap(s.noCluster) // without standaloneRemedy, as these commands have no standalone mode
		case s.noCluster != nil:
			return s.noCluster
		}
		return command(s, args)
	}
}

package master

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"mrw/internal/nodedir"
	"mrw/wire"
	"mrw/wire/transport"
)

// The file master.json says which cluster the folder belongs to. The last two fields may be absent.
//
//	{"version": 1, "cluster": "...", "generation": 0, "standing": "..."}
const (
	identityFile    = "master.json"
	identityVersion = 1
)

type identity struct {
	Version    int             `json:"version"`
	Cluster    wire.ClusterID  `json:"cluster"`
	Generation wire.Generation `json:"generation,omitempty"` // the newest that it has heard of
	Recovery   recoveryState   `json:"standing,omitempty"`
}

func readIdentity(folder *nodedir.Dir) (identity, error) {
	return nodedir.ReadJSON[identity](folder, identityFile, identityVersion)
}

func (i identity) with(state recoveryState) identity {
	i.Recovery = state
	return i
}

func (i identity) save(folder *nodedir.Dir) error {
	i.Version = identityVersion
	return nodedir.SaveJSON(folder, identityFile, i)
}

// BelongsToCluster reports whether a master has ever started from the folder.
func BelongsToCluster(folder *nodedir.Dir) bool {
	_, err := os.Stat(folder.Join(identityFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// identify finds the master's cluster: the folder's, the one that it is to join, or a new one.
func (m *Master) identify(ctx context.Context) (identity, error) {
	folder := m.config.Folder
	if folder == nil {
		return identity{Cluster: wire.NewID[wire.ClusterID]()}, m.storage.found()
	}
	self, err := readIdentity(folder)
	if errors.Is(err, fs.ErrNotExist) {
		self, err = m.firstIdentity(ctx)
	} else if err == nil {
		self, err = m.resume(ctx, self)
	}
	if err != nil {
		return identity{}, err
	}
	if _, err := ReadToken(folder.Path); !errors.Is(err, fs.ErrNotExist) {
		return self, err
	}
	return self, SaveToken(folder, m.config.Token)
}

func (m *Master) firstIdentity(ctx context.Context) (identity, error) {
	self := identity{Cluster: wire.NewID[wire.ClusterID]()}
	switch {
	case m.config.Join != "" && m.storage.used:
		return self, fmt.Errorf("%s has the log of some other cluster: give a new master an empty --dir", m.config.Folder.Path)
	case m.config.Join != "":
		member, err := transport.NewDialer(m.config.Token, "").Probe(ctx, m.config.Join)
		if err != nil {
			return self, err
		} else if err := checkTakesMasters(member); err != nil {
			return self, err
		}
		self.Cluster, self.Generation = member.Cluster, member.Generation
	case !m.storage.used:
		if err := m.storage.found(); err != nil {
			return self, err
		}
	}
	return self, self.save(m.config.Folder)
}

func (m *Master) resume(ctx context.Context, self identity) (identity, error) {
	if self.Recovery == recovered { // even a start that is refused is the first run
		var err error
		if self, err = m.beginFirstRun(self); err != nil {
			return self, err
		}
	}
	switch err := m.checkReturn(ctx, self); {
	case err != nil || m.firstRun != nil:
		return self, err
	case self.Recovery == isolated:
		return self, m.checkOutOfReach(ctx, self)
	case self.Generation > 0:
		return self, m.checkNoOlderLeader(ctx, self)
	}
	return self, nil
}

// checkReturn refuses a folder from which the master would go on with a history of its own.
func (m *Master) checkReturn(ctx context.Context, self identity) error {
	folder, join := m.config.Folder.Path, m.config.Join
	switch {
	case self.Recovery == replaced:
		return errReplaced
	case self.Recovery == recovering:
		return fmt.Errorf("the restore or recovery of %s was cut short: restore into an empty --dir, or recover again", folder)
	case join == "" && !m.storage.used:
		return fmt.Errorf("%s belongs to a cluster and has no log: pass --join ADDRESS, or restore a backup into an empty folder", folder)
	case join == "":
		return nil
	}
	switch member, err := transport.NewDialer(m.config.Token, "").Probe(ctx, join); {
	case err != nil && m.storage.used:
		return nil // it has joined before, and all the masters may be starting
	case err != nil:
		return err
	case member.Cluster != self.Cluster:
		return wire.Errorf(wire.ErrOtherCluster, "%s belongs to cluster %s, and %s to cluster %s: give a new master an empty --dir",
			folder, self.Cluster, join, member.Cluster)
	case m.storage.used && m.isUnknownTo(ctx, join):
		return fmt.Errorf("%s is the folder of a master that the cluster no longer has: to join again, start from an empty --dir", folder)
	}
	return nil
}

package master

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"mrw/internal/nodedir"
	"mrw/wire"
)

// recoveryState is a master's part in a change of [wire.Generation]. It is empty otherwise.
type recoveryState string

const (
	recovering recoveryState = "seceding" // being restored or recovered
	recovered  recoveryState = "claimant" // that is done, and its next run may replace the cluster's masters
	isolated   recoveryState = "isolated" // it has not replaced them, and no later run may; see replace.go
	replaced   recoveryState = "replaced" // it has heard of a newer generation
)

const howToReturn = "to join the cluster's masters, start from an empty --dir; to replace them, stop them and run `mrw master recover` here"

var errReplaced = errors.New("other masters have replaced this one: " + howToReturn)

// Recover makes the master of a folder its cluster's only one, for when the others are gone for good.
// It changes nothing if one of them still answers.
func Recover(ctx context.Context, folder *nodedir.Dir) error {
	s, err := openStorage(folder, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer s.close()
	if !s.used {
		return fmt.Errorf("%s has no log", folder.Path)
	}
	self, err := readIdentity(folder)
	if err != nil {
		return err
	}
	token, err := ReadToken(folder.Path)
	if err != nil {
		return err
	}
	nodes, err := findNodes(ctx, token, self.Cluster, nodedir.Peers(folder.Path))
	if err != nil {
		return err
	} else if nodes.master != nil {
		return fmt.Errorf("%w: stop it first", nodes.master)
	}
	return self.with(recovered).rewriteLog(folder, func() error { return s.forceNewCluster(newState()) })
}

// rewriteLog saves the identity last. If it is cut short, the folder does not start.
func (i identity) rewriteLog(folder *nodedir.Dir, rewrite func() error) error {
	if err := i.with(recovering).save(folder); err != nil {
		return err
	}
	if err := rewrite(); err != nil {
		return err
	}
	return i.save(folder)
}

// stopAsReplaced stops the master for good.
func (m *Master) stopAsReplaced(successor wire.Generation) {
	if folder := m.config.Folder; folder != nil {
		_ = identity{Cluster: m.identity.Cluster, Generation: successor, Recovery: replaced}.save(folder) // failing that, it is told again
	}
	m.stop(errReplaced)
}

package master

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"mrw/store"
	"mrw/wire"
)

// TokenFile is the file in a master's folder that holds the token, on one line.
const TokenFile = "token"

// ReadToken returns the token that a master's folder holds.
func ReadToken(folder string) (wire.Token, error) {
	name := filepath.Join(folder, TokenFile)
	text, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	token, err := wire.ParseToken(string(text))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return token, nil
}

// SaveToken replaces it. Nothing that is stored depends on the token.
func SaveToken(folder *store.NodeFolder, token wire.Token) error {
	return folder.Save(TokenFile, []byte(token+"\n"))
}

// The file master.json says which cluster the folder belongs to:
//
//	{"version": 1, "cluster": "..."}
const (
	identityFile    = "master.json"
	identityVersion = 1
)

type identity struct {
	Version int            `json:"version"`
	Cluster wire.ClusterID `json:"cluster"`
}

// BelongsToCluster reports whether a master has ever started from the folder.
func BelongsToCluster(folder *store.NodeFolder) bool {
	_, err := os.Stat(folder.Join(identityFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// identify returns the master's cluster: the one that it is to join, the folder's, or a new one.
func (m *Master) identify(ctx context.Context) (wire.ClusterID, error) {
	folder, offered := m.config.Folder, identity{identityVersion, wire.NewID[wire.ClusterID]()}
	var stranger bool
	switch {
	case m.config.Join != "" && m.storage.used && !BelongsToCluster(folder):
		return "", fmt.Errorf("%s has the log of some other cluster: give a new master an empty --dir", folder.Path)
	case m.config.Join != "":
		member, err := wire.NewDialer(m.config.Token, "").Dial(ctx, m.config.Join, wire.ServiceProbe)
		if offered.Cluster = ""; err == nil {
			member.Close()
			offered.Cluster, stranger = member.Cluster, m.storage.used && m.isUnknownTo(ctx, m.config.Join)
		} else if !m.storage.used { // else it has joined before, and all the masters may be starting
			return "", err
		}
	case m.storage.used:
	case folder != nil && BelongsToCluster(folder):
		return "", fmt.Errorf("%s belongs to a cluster and has no log: pass --join ADDRESS, or restore a backup into an empty folder", folder.Path)
	default:
		if err := m.storage.found(); err != nil || folder == nil {
			return offered.Cluster, err
		}
	}
	saved, err := store.ReadOrSaveJSON(folder, identityFile, identityVersion, offered)
	if err != nil {
		return "", err
	}
	if m.config.Join != "" && offered.Cluster != "" && offered != saved {
		return "", wire.Errorf(wire.ErrOtherCluster, "%s belongs to cluster %s, and %s to cluster %s: give a new master an empty --dir",
			folder.Path, saved.Cluster, m.config.Join, offered.Cluster)
	}
	if stranger { // it would go on with a history of its own
		return "", fmt.Errorf("%s is the folder of a master that the cluster no longer has: to join again, start from an empty --dir", folder.Path)
	}
	if _, err := ReadToken(folder.Path); !errors.Is(err, fs.ErrNotExist) {
		return saved.Cluster, err
	}
	return saved.Cluster, SaveToken(folder, m.config.Token)
}

package master

import (
	"fmt"

	"mrw/store"
	"mrw/wire"
)

// TokenFile is the file in a master's folder that holds the token, on one line.
const TokenFile = "token"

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

// Identify returns the token and the cluster's ID that a folder keeps, giving it
// new ones on first use.
func Identify(folder *store.NodeFolder) (wire.Token, wire.ClusterID, error) {
	text, err := folder.ReadOrSave(TokenFile, []byte(wire.NewToken()+"\n"))
	if err != nil {
		return "", "", err
	}
	token, err := wire.ParseToken(string(text))
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", folder.Join(TokenFile), err)
	}
	saved, err := store.ReadOrSaveJSON(folder, identityFile, identityVersion, identity{identityVersion, wire.NewID[wire.ClusterID]()})
	return token, saved.Cluster, err
}

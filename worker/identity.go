package worker

import (
	"mrw/store"
	"mrw/wire"
)

// The file worker.json says whose folder this is:
//
//	{"version": 1, "id": "..."}
const (
	identityFile    = "worker.json"
	identityVersion = 1
)

type identity struct {
	Version int           `json:"version"`
	ID      wire.WorkerID `json:"id"`
}

// Identify returns the ID that a folder keeps, giving it one on first use.
func Identify(folder *store.NodeFolder) (wire.WorkerID, error) {
	saved, err := store.ReadOrSaveJSON(folder, identityFile, identityVersion, identity{identityVersion, wire.NewID[wire.WorkerID]()})
	return saved.ID, err
}

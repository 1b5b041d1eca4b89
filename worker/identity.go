package worker

import (
	"mrw/store"
	"mrw/wire"
)

// The file worker.json says whose folder this is, and which cluster its blocks belong to:
//
//	{"version": 1, "id": "...", "cluster": "..."}
const (
	identityFile    = "worker.json"
	identityVersion = 1
)

type identity struct {
	Version int            `json:"version"`
	ID      wire.WorkerID  `json:"id"`
	Cluster wire.ClusterID `json:"cluster"`
}

// identify returns the worker's ID, and binds its folder to the cluster. Blocks
// of any other cluster would be taken for garbage there, so then it refuses.
func (w *Worker) identify(cluster wire.ClusterID) (wire.WorkerID, error) {
	folder, fresh := w.config.Folder, identity{identityVersion, wire.NewID[wire.WorkerID](), cluster}
	if w.config.Disposable {
		return fresh.ID, nil
	}
	saved, err := store.ReadOrSaveJSON(folder, identityFile, identityVersion, fresh)
	if err != nil || saved.Cluster == cluster {
		return saved.ID, err
	}
	if len(w.shelf.List()) > 0 {
		return "", wire.Errorf(wire.ErrOtherCluster, "this worker belongs to cluster %s, and %s to cluster %s", saved.Cluster, w.config.Seed, cluster)
	}
	return fresh.ID, store.SaveJSON(folder, identityFile, fresh)
}

package deploy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mrw/client/hosts"
	"mrw/internal/nodedir"
	"mrw/internal/pidfile"
	"mrw/master"
	"mrw/wire"
	"mrw/wire/transport"
)

func (a agent) inspect(line hosts.Host) (state hostState, err error) {
	if err := a.install(); err != nil {
		return state, err
	}
	id, err := os.ReadFile(a.folder.Join("id"))
	if errors.Is(err, fs.ErrNotExist) {
		id = []byte(wire.NewID[string]())
		err = a.folder.Save("id", id)
	}
	if state.ID = string(id); err != nil {
		return state, err
	}
	if state.Master, err = a.node(hosts.Master).inspect(line); err != nil {
		return state, err
	}
	state.Worker, err = a.node(hosts.Worker).inspect(line)
	state.Peers = wire.Distinct(nodedir.Peers(state.Master.Dir), nodedir.Peers(state.Worker.Dir))
	return state, err
}

func (n node) inspect(line hosts.Host) (state nodeState, err error) {
	last, err := n.lastLaunch()
	if err != nil {
		return state, err
	}
	pid, err := pidfile.Holder(n.file(".pid"))
	if err != nil {
		return state, err
	}
	dirs, err := n.dirs(line)
	if err != nil {
		return state, err
	}
	for _, dropped := range last.Dirs {
		if !containsFolder(dirs, dropped) && (n.role == hosts.Master || line.HasRole(n.role)) {
			err = cmp.Or(err, n.checkNotNeeded(dropped))
		}
	}
	self, identityErr := n.identity(slices.Concat(dirs, last.Dirs))
	state = nodeState{Dir: cmp.Or(self.dir, dirs[0]), Cluster: self.Cluster, Running: pid != 0, Protocol: last.Protocol}
	if err = cmp.Or(err, identityErr); err != nil || self.Cluster == "" {
		return state, err
	}
	if n.role == hosts.Master {
		state.Token, err = master.ReadToken(self.dir)
	}
	if n.role == hosts.Worker || errors.Is(err, fs.ErrNotExist) { // as after a first start that was cut short
		state.Token, _ = transport.ReadToken(n.folder.Join(tokenFile)) // another host may have it
		err = nil
	}
	return state, err
}

// containsFolder also knows a folder by another of its names.
func containsFolder(dirs []string, dir string) bool {
	info, _ := os.Stat(dir)
	return slices.ContainsFunc(dirs, func(other string) bool {
		otherInfo, _ := os.Stat(other)
		return other == dir || os.SameFile(info, otherInfo)
	})
}

// checkNotNeeded refuses to leave data behind. Done on every host, that would lose all
// the replicas of a file. A folder that cannot be read has been lost already.
func (n node) checkNotNeeded(dir string) error {
	if self, _ := n.identity([]string{dir}); n.role == hosts.Master && self.Cluster != "" {
		return fmt.Errorf("its master is in %s, which its line no longer names: keep master-dir=%[1]s, or move the folder after `mrw down`", dir)
	}
	entries, _ := os.ReadDir(filepath.Join(dir, "blocks"))
	for _, entry := range entries {
		if _, isBlock := wire.ParseBlockID(entry.Name()); isBlock {
			return fmt.Errorf("its worker has blocks in %s, which its line no longer names: keep dir=%[1]s, or move the folder after `mrw down`, or delete it after `mrw drain`", dir)
		}
	}
	return nil
}

// identity is what master.json and worker.json have in common. A master has no ID there.
type identity struct {
	ID      wire.WorkerID  `json:"id"`
	Cluster wire.ClusterID `json:"cluster"`
	dir     string
}

// identity reads the first folder that has one. A worker carries on without a disk that has failed.
func (n node) identity(dirs []string) (_ identity, firstErr error) {
	failures := 0
	for _, dir := range dirs {
		self, name := identity{dir: dir}, filepath.Join(dir, string(n.role)+".json")
		content, err := os.ReadFile(name)
		if err == nil {
			if err = json.Unmarshal(content, &self); err == nil {
				return self, nil
			}
			err = fmt.Errorf("%s is damaged: %w", name, err)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			failures, firstErr = failures+1, cmp.Or(firstErr, err)
		}
	}
	if failures < len(dirs) {
		return identity{}, nil
	}
	return identity{}, firstErr
}

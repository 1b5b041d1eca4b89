package worker

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mrw/store/blocks"
	"mrw/wire"
)

// folderInfo describes a folder before the worker has changed anything. What cannot be read is left out.
type folderInfo struct {
	path, resolved string
	info           fs.FileInfo
	identity       identity
	mounts         map[string]string
}

// readIdentities learns which worker the folders belong to, and checks that they may be used together.
func (s *folders) readIdentities(ctx context.Context) error {
	all := make([]folderInfo, len(s.all))
	s.inParallel(func(i int, f *folder) {
		found := folderInfo{path: f.Path}
		all[i] = folderInfo{path: f.Path, resolved: f.Path}
		err := f.run(ctx, func(context.Context) error {
			found.resolved, found.mounts = resolve(f.Path), readMounts(f.dir())
			found.info, _ = os.Stat(f.Path) // opening the folder meets these errors again
			if saved, err := readIdentity(f.dir()); err == nil {
				found.identity = saved
			}
			return nil
		})
		if err == nil {
			all[i] = found
		}
	})
	for i, a := range all {
		for j, b := range all {
			if err := a.conflictWith(b); i != j && err != nil {
				return err
			}
		}
		maps.Copy(s.mounts, a.mounts)
		if next := a.identity; next.ID != "" && (s.self.ID == "" || next.Former == s.self.ID || next.ID == s.self.ID && next.Generation > s.self.Generation) {
			s.self = next
		}
	}
	maps.DeleteFunc(s.mounts, func(path, _ string) bool {
		return !slices.ContainsFunc(s.all, func(f *folder) bool { return f.Path == path })
	})
	return context.Cause(ctx)
}

func (a folderInfo) conflictWith(b folderInfo) error {
	x, y := a.identity, b.identity
	switch {
	case a.resolved == b.resolved || a.info != nil && b.info != nil && os.SameFile(a.info, b.info):
		return wire.Errorf(wire.ErrInvalid, "%s and %s are the same folder: give it once", a.path, b.path)
	case a.holds(b):
		return wire.Errorf(wire.ErrInvalid, "%s is among the files that the worker keeps in %s: choose another folder", b.path, a.path)
	case x.ID == "" || y.ID == "" || x.Former == y.ID || y.Former == x.ID:
	case x.Cluster != y.Cluster:
		return wire.Errorf(wire.ErrInvalid, "%s belongs to cluster %s, and %s to cluster %s: give only one of them", a.path, x.Cluster, b.path, y.Cluster)
	case x.ID != y.ID:
		return wire.Errorf(wire.ErrInvalid, "%s and %s belong to different workers: give only one of them, or remove %s to give that folder and its blocks to the other worker",
			a.path, b.path, filepath.Join(b.path, identityFile))
	}
	return nil
}

func (a folderInfo) holds(b folderInfo) bool {
	return slices.ContainsFunc([]string{blocks.DirName, scratchDir, logsDir, binariesDir}, func(name string) bool {
		return strings.HasPrefix(b.resolved+"/", filepath.Join(a.resolved, name)+"/")
	})
}

// resolve follows the links in an absolute path, even if what they lead to has yet to be made.
func resolve(path string) string {
	const maxLinks = 40
	rest := ""
	for links := 0; links < maxLinks && path != filepath.Dir(path); {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(resolved, rest)
		} else if target, err := os.Readlink(path); err != nil {
			path, rest = filepath.Dir(path), filepath.Join(filepath.Base(path), rest)
		} else if links++; filepath.IsAbs(target) {
			path = filepath.Clean(target)
		} else {
			path = filepath.Join(resolve(filepath.Dir(path)), target)
		}
	}
	return filepath.Join(path, rest)
}

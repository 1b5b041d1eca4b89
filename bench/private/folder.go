package private

import (
	"cmp"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"mrw/store"
	"mrw/wire"
)

const folderPrefix = "mrw-run-"

// Scratch returns the scratch folder for a job with this output, which may be
// empty. One outside the cluster's folder is noted in it, by a link.
func (c *Cluster) Scratch(job wire.JobID, output wire.Path) (wire.Path, error) {
	if output.Scheme() != wire.SchemeFile {
		return wire.SchemeFile.Path(c.folder.Join(string(job))), nil
	}
	scratch := store.ScratchBeside(output, job)
	return scratch, os.Symlink(scratch.Name(), c.folder.Join(string(job)))
}

// Folder holds all the files of a private cluster.
type Folder struct{ *store.NodeFolder }

// Remove removes the folder with all that is in it.
func (f Folder) Remove() {
	os.RemoveAll(f.Path)
	f.Release()
}

// NewFolder makes one in parent, or in the default place if that is empty. It also
// clears up after this user's clusters that were killed outright.
func NewFolder(parent string) (Folder, error) {
	// Unlike /tmp, /var/tmp is on disk everywhere, and what spills must leave memory.
	parent = cmp.Or(parent, os.Getenv("TMPDIR"), "/var/tmp")
	locks, _ := filepath.Glob(filepath.Join(parent, folderPrefix+"*", "lock"))
	for _, lock := range locks {
		info, err := os.Lstat(filepath.Dir(lock))
		// A younger folder may be one that its maker has yet to lock.
		if err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() && time.Since(info.ModTime()) > time.Second {
			removeIfAbandoned(filepath.Dir(lock))
		}
	}
	folder, err := store.ClaimFolder(filepath.Join(parent, folderPrefix+wire.NewID[string]()))
	return Folder{folder}, err
}

func removeIfAbandoned(dir string) {
	folder, err := store.ClaimFolder(dir)
	if err != nil {
		return
	}
	defer Folder{folder}.Remove()
	links, _ := filepath.Glob(folder.Join("job-*"))
	for _, link := range links {
		if scratch, err := os.Readlink(link); err == nil && !store.BeganPublishing(scratch) {
			os.RemoveAll(scratch)
		}
	}
}

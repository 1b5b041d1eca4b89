package private

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"mrw/internal/nodedir"
	"mrw/store"
	"mrw/wire"
)

// A private cluster's folder is in use for as long as its lock is held.
//
//	mrw-run-ID/
//	    lock       made first and removed last
//	    worker-N/
//	    job-ID     the job's scratch folder, or a link to it if it is beside the output
//	    job-ID-out the job's output, if it is to be printed
//	    pipe-N     an input that was a pipe; standard input is "stdin"
const (
	folderPrefix = "mrw-run-"
	lockFile     = "lock"
)

var (
	folderName = regexp.MustCompile(`^` + folderPrefix + `[a-z2-7]{12}$`)
	entryName  = regexp.MustCompile(`^(worker-[0-9]+|job-[a-z2-7]{12}(-out)?|pipe-[0-9]+|stdin)$`)
)

// Scratch returns the scratch folder for a job with this output, which may be
// empty. One outside the cluster's folder is noted in it, by a link.
func (c *Cluster) Scratch(job wire.JobID, output wire.Path) (wire.Path, error) {
	return c.folder.Scratch(job, output)
}

// Scratch is [Cluster.Scratch], for a caller that has only the folder.
func (f Folder) Scratch(job wire.JobID, output wire.Path) (wire.Path, error) {
	if output.Scheme() != wire.SchemeFile {
		return wire.SchemeFile.Path(f.Join(string(job))), nil
	}
	scratch := store.ScratchBeside(output, job)
	return scratch, os.Symlink(scratch.Name(), f.Join(string(job)))
}

// Folder holds all the files of a private cluster.
type Folder struct{ *nodedir.Dir }

// NewFolderName returns a name by which [NewFolder] knows a folder that it may clear up.
func NewFolderName() string { return folderPrefix + wire.NewID[string]() }

// NewFolder makes one in parent, or in the default place if that is empty. It also
// clears up after this user's clusters that were killed outright.
func NewFolder(parent string) (Folder, error) {
	// Unlike /tmp, /var/tmp is on disk everywhere, and what spills must leave memory.
	parent = cmp.Or(parent, os.Getenv("TMPDIR"), "/var/tmp")
	entries, _ := os.ReadDir(parent) // ClaimFolder makes it, or says what is wrong
	for _, entry := range entries {
		if folderName.MatchString(entry.Name()) {
			removeIfAbandoned(filepath.Join(parent, entry.Name()))
		}
	}
	// If this process is paused before it has the lock, another may remove the new folder.
	const tries = 3
	for try := 1; ; try++ {
		folder, err := nodedir.Claim(filepath.Join(parent, NewFolderName()))
		if err == nil {
			if _, err = os.Stat(folder.Join(lockFile)); err == nil {
				return Folder{folder}, nil
			}
			folder.Release()
		}
		if removed := errors.Is(err, fs.ErrNotExist) || errors.Is(err, nodedir.ErrInUse); !removed || try == tries {
			return Folder{}, err
		}
	}
}

// Remove removes the folder with all that is in it, and the scratch folders that it links to.
// It keeps one from which publishing has failed, as the job's error names it.
func (f Folder) Remove() { f.remove(store.HoldsUnpublishedOutput) }

// remove leaves the lock file in place until all else has gone, so that a later run can finish.
func (f Folder) remove(keep func(scratch string) bool) {
	defer f.Release()
	entries, err := os.ReadDir(f.Path)
	for _, entry := range entries {
		if name := f.Join(entry.Name()); entry.Name() != lockFile {
			err = errors.Join(err, removeEntry(name, keep))
		}
	}
	if err == nil {
		os.RemoveAll(f.Path)
	}
}

func removeEntry(name string, keep func(scratch string) bool) error {
	scratch, err := os.Readlink(name)
	isScratch := err == nil && scratch == store.ScratchBeside(wire.SchemeFile.Path(scratch), wire.JobID(filepath.Base(name))).Name()
	if isScratch && !keep(scratch) {
		// A scratch folder that could never be made is no reason to keep the link.
		if err := store.RemoveScratch(scratch); err != nil && exists(scratch) {
			return err
		}
	}
	return store.RemoveScratch(name)
}

func removeIfAbandoned(dir string) {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return
	}
	// A younger folder may be one that its maker has yet to lock.
	if time.Since(info.ModTime()).Abs() < time.Second || !isClusterFolder(dir) {
		return
	}
	if folder, err := nodedir.Claim(dir); err == nil {
		Folder{folder}.remove(store.HoldsReplacedData)
	}
}

// isClusterFolder tells a folder that has lost its lock file, or never got one, from a user's own with a like name.
func isClusterFolder(dir string) bool {
	entries, err := os.ReadDir(dir)
	isForeign := func(entry fs.DirEntry) bool { return !entryName.MatchString(entry.Name()) }
	return err == nil && (exists(filepath.Join(dir, lockFile)) || !slices.ContainsFunc(entries, isForeign))
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

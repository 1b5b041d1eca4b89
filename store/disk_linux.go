package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func renameExclusive(from, to string) error {
	err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
	if errors.Is(err, unix.EINVAL) { // NFS lacks the flag
		return renameIfAbsent(from, to)
	}
	return err
}

// writeBehind sends the range to the disk, and drops from the cache what is well
// before it and already there. A large output then cycles through a few warm
// pages, and does not push out the map output that is still to be read. Both are
// hints: errors of the write surface in the sync.
func writeBehind(file *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
	if offset > writeBehindStep {
		from := max(offset-16*writeBehindStep, 0)
		_ = unix.Fadvise(int(file.Fd()), from, offset-writeBehindStep-from, unix.FADV_DONTNEED)
	}
}

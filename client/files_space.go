package client

import (
	"context"
	"io/fs"

	"golang.org/x/sys/unix"

	"mrw/wire"
)

// Space is that of some storage, in bytes.
type Space struct{ Size, Used, Free int64 }

// SpaceOf adds up the workers that are connected. Their size is what blocks take, and what more blocks may take.
func SpaceOf(disks ...wire.DiskStatus) (total Space) {
	for _, disk := range disks {
		if disk.State.Connected() {
			total = Space{total.Size + disk.Used + disk.Free, total.Used + disk.Used, total.Free + disk.Free}
		}
	}
	return total
}

// Space describes the cluster's store, or the disk of this machine that a path is on.
func (f *Files) Space(ctx context.Context, path Path) (Space, error) {
	switch path.Scheme() {
	case wire.SchemeCluster:
		disks, err := f.Disks(ctx)
		return SpaceOf(disks...), err
	case wire.SchemeFile:
		var disk unix.Statfs_t
		if err := unix.Statfs(path.Name(), &disk); err != nil {
			return Space{}, &fs.PathError{Op: "statfs", Path: path.Name(), Err: err}
		}
		bytes := func(blocks uint64) int64 { return int64(blocks) * int64(disk.Bsize) } //nolint:unconvert // the types differ between platforms
		return Space{bytes(disk.Blocks), bytes(disk.Blocks - disk.Bfree), bytes(disk.Bavail)}, nil
	default:
		return Space{}, usagef("S3 has no size and no free space: `mrw fs du %s` adds up what is stored", path)
	}
}

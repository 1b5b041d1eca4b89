// Package nodedir is the folder on its own disk in which a master or a worker keeps its state.
package nodedir

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"mrw/internal/durable"
)

// ErrInUse means that another process has claimed a node's folder.
var ErrInUse = errors.New("in use by another mrw process")

// Dir is the folder on its own disk in which a node keeps its state.
type Dir struct {
	Path string
	lock *os.File
}

// Claim makes the folder if need be, and locks it until Release or the end
// of the process.
func Claim(path string) (*Dir, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		err = os.MkdirAll(path, 0o700)
	}
	if err != nil {
		return nil, err
	}
	// A file that is open for writing would keep the disk from being remounted read-only. But NFS locks only such a file.
	dir, err := claim(path, os.O_RDONLY)
	if errors.Is(err, unix.EBADF) {
		return claim(path, os.O_RDWR)
	}
	return dir, err
}

func claim(path string, access int) (*Dir, error) {
	lock, err := os.OpenFile(filepath.Join(path, "lock"), access|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		lock.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = ErrInUse
		}
		return nil, fmt.Errorf("folder %s: %w", path, err)
	}
	return &Dir{path, lock}, nil
}

// IsInPlace reports whether the path still leads to the folder that was claimed.
func (d *Dir) IsInPlace() bool {
	held, heldErr := d.lock.Stat()
	there, err := os.Stat(d.lock.Name())
	return heldErr == nil && err == nil && os.SameFile(held, there)
}

// Release gives up the claim.
func (d *Dir) Release() { d.lock.Close() }

// Join returns the path of something in the folder.
func (d *Dir) Join(name string) string { return filepath.Join(d.Path, name) }

// ReadJSON reads a JSON object, and fails if its "version" field differs from version.
func ReadJSON[T any](d *Dir, name string, version int) (saved T, err error) {
	content, err := os.ReadFile(d.Join(name))
	if err != nil {
		return saved, err
	}
	var format struct{ Version int }
	if err := errors.Join(json.Unmarshal(content, &format), json.Unmarshal(content, &saved)); err != nil {
		return saved, fmt.Errorf("%s is damaged: %w", d.Join(name), err)
	}
	if format.Version != version {
		return saved, fmt.Errorf("%s has format version %d, and this mrw reads version %d", d.Join(name), format.Version, version)
	}
	return saved, nil
}

// SaveJSON is Save for a node's identity. It first makes the path to the folder
// durable. Claim does not, because a temporary folder has no need of that.
func SaveJSON[T any](d *Dir, name string, value T) error {
	content, err := json.Marshal(value)
	for dir := d.Path; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		err = durable.SyncEntry(dir)
	}
	if err != nil {
		return err
	}
	return d.Save(name, append(content, '\n'))
}

// Save replaces a small file atomically and durably. Only its owner can read it.
func (d *Dir) Save(name string, content []byte) error {
	file, err := durable.Create(d.Path, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Commit(d.Join(name), true)
}

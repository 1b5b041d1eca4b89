// Package subprocess runs other programs within a task, for the jobs streaming and exec. It gives them a working folder
// with the files that were shipped, collects the counters that they report, and ends their children. It is not a stable API.
package subprocess

import (
	"os"
	"path/filepath"

	"mrw/jobs/engine"
	"mrw/store"
	"mrw/wire"
)

// Dir is the working folder of an attempt's commands. It has a link to each file that was shipped.
type Dir struct {
	Task     *engine.Task
	path     string
	reporter reporter
}

// InDir calls work with a new working folder, and adds the commands' counters to the task's if it succeeds.
func InDir(t *engine.Task, shipped Shipped, work func(*Dir) error) (err error) {
	d := &Dir{Task: t}
	if d.path, err = t.TempDir(); err != nil {
		return err
	}
	defer store.RemoveScratch(d.path) //nolint:errcheck // what is left goes when the job ends
	if err := d.link(shipped); err != nil {
		return err
	}
	if err := work(d); err != nil {
		return err
	}
	for name, total := range d.reporter.counters {
		t.Count(name, total)
	}
	return nil
}

// link keeps the files in one folder, because a script looks for its modules beside the target of its link.
func (d *Dir) link(shipped Shipped) error {
	if shipped == nil {
		return nil
	}
	shared, err := d.Task.SharedDir(func(dir string) (err error) {
		for i := 0; i < len(shipped) && err == nil; i++ {
			err = shipped[i].fetch(d.Task, dir)
		}
		return err
	})
	for i := 0; i < len(shipped) && err == nil; i++ {
		err = os.Symlink(filepath.Join(shared, shipped[i].name), filepath.Join(d.path, shipped[i].name))
	}
	return err
}

// Environment returns the variables of this process, with TMPDIR and PWD set to the folder.
func (d *Dir) Environment() []string { return append(os.Environ(), "TMPDIR="+d.path, "PWD="+d.path) }

func invalid(format string, args ...any) error { return wire.Errorf(wire.ErrInvalid, format, args...) }

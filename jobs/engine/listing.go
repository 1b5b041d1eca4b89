package engine

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"slices"

	"mrw/store"
	"mrw/wire"
	"mrw/wire/rpc"
)

// listAndPin returns the same files in every attempt of the job, or fails.
func (t *Task) listAndPin(paths []wire.Path) ([]store.Entry, error) {
	found, err := store.InputFilesOfEach(t.Context, t.process.Store, paths)
	if errors.Is(err, wire.ErrNotFound) && !isShared(paths[len(found)]) {
		return nil, fmt.Errorf("%w, as seen from worker %s", err, t.process.Worker.Name)
	} else if err != nil {
		return nil, err
	}
	files := slices.Concat(found...)
	err = t.role.checkInput(paths, files)
	if err != nil || t.isDataset(paths) {
		return files, err
	}
	return t.pin(paths, found)
}

// isDataset reports whether the paths are parts that earlier steps have kept, which never change.
func (t *Task) isDataset(paths []wire.Path) bool {
	return !slices.ContainsFunc(paths, func(path wire.Path) bool { return path.Dir() != t.Job.Scratch })
}

// isShared reports whether a path is the same from every worker.
func isShared(path wire.Path) bool { return path.Scheme() != wire.SchemeFile }

// ListInput returns the job's version of the files at some paths. The process remembers them, so that the replays of a
// loop do not list the results of every round again.
func (t *Task) ListInput(paths ...wire.Path) (files []store.Entry, err error) {
	p, key := t.process, digestOf(paths...)
	if files = p.listings[key]; files != nil {
		return files, nil
	}
	if files, err = t.listAndPin(paths); err != nil {
		return nil, err
	}
	if p.listings == nil {
		p.listings = map[wire.Digest][]store.Entry{}
	}
	p.listings[key] = files
	return files, nil
}

// pin is given the files that have been found at each path. It leaves out those that have appeared
// since the job first listed that path, and fails if any of the others has changed or gone.
func (t *Task) pin(paths []wire.Path, found [][]store.Entry) (kept []store.Entry, err error) {
	request := wire.PinRequest{Attempt: t.Attempt}
	for i, path := range paths {
		listing := wire.Listing{Input: digestOf(path)}
		for _, file := range found[i] {
			listing.Files = append(listing.Files, wire.Pin{Path: digestOf(file.Path), Version: digestOf(file.Size, file.Version)})
		}
		request.Listings = append(request.Listings, listing)
	}
	pinned, err := rpc.PinInput.Call(t.Context, t.process.Master, request)
	if err != nil {
		return nil, err
	}
	for i, listing := range request.Listings {
		versions := map[wire.Digest]wire.Digest{}
		for _, pin := range pinned[i].Files {
			versions[pin.Path] = pin.Version
		}
		wanted := len(kept) + len(pinned[i].Files)
		for k, file := range listing.Files {
			if version, isPinned := versions[file.Path]; isPinned && version != file.Version {
				return nil, wire.Errorf(wire.ErrChanged, "%s changed while the job ran", found[i][k].Path)
			} else if isPinned {
				kept = append(kept, found[i][k])
			}
		}
		if len(kept) != wanted {
			return nil, wire.Errorf(wire.ErrChanged, "the files of %s changed while the job ran", paths[i])
		}
	}
	return kept, nil
}

func digestOf[T wire.Path | int64](values ...T) wire.Digest {
	hash := fnv.New64a()
	for _, value := range values {
		fmt.Fprintf(hash, "%#v,", value)
	}
	return wire.Digest(hash.Sum64())
}

// Stat describes a file or folder. From then on a file has that version for the whole job.
func (t *Task) Stat(path wire.Path) (store.Entry, error) {
	entry, err := t.process.Store.Stat(t.Context, path)
	if err == nil && entry.Kind == store.File {
		_, err = t.pin([]wire.Path{path}, [][]store.Entry{{entry}})
	}
	return entry, err
}

// ReadFile lets read have the job's version of a file. The reading counts as progress.
func (t *Task) ReadFile(path wire.Path, read func(*io.SectionReader) error) error {
	entry, err := t.Stat(path)
	if err != nil {
		return err
	}
	return t.readWhole(entry, read)
}

func (t *Task) readWhole(entry store.Entry, read func(*io.SectionReader) error) error {
	return store.ReadVersion(t.Context, t.process.Store, entry, func(file store.Reader) error {
		return read(io.NewSectionReader(watchedReader{file, t, func(int64) { t.Progress.Report() }}, 0, entry.Size))
	})
}

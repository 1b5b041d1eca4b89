package client

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"slices"

	"mrw/store"
	"mrw/wire"
	"mrw/wire/rpc"
)

// Files works with files in the cluster's store, in S3 and on this machine. A path is a URL, or
// has no scheme and is then in the cluster's store, unless a method says otherwise. Where a method
// takes several paths, each that names nothing is taken for a pattern, and must match something.
type Files struct {
	store  store.Store
	master rpc.Caller
	onCopy func(CopyProgress)
}

// FilesWithoutCluster reaches only S3 and this machine. Any use of the cluster's store fails with the reason.
func FilesWithoutCluster(reason error, onCopy func(CopyProgress)) *Files {
	return &Files{store.NewRouter(noMaster{reason}, nil), noMaster{reason}, onCopy}
}

type noMaster struct{ reason error }

func (n noMaster) Open() (net.Conn, error) { return nil, wire.Errorf(wire.ErrInvalid, "%v", n.reason) }

// Store returns the storage underneath, for matching patterns of another syntax. It is not a stable API.
func (f *Files) Store() store.Store { return f.store }

// atPath parses a path, and calls an operation that needs nothing else.
func atPath(ctx context.Context, text string, operation func(context.Context, Path) error) error {
	path, err := ParseStoredPath(text)
	if err != nil {
		return err
	}
	return operation(ctx, path)
}

// Stat describes one file or folder.
func (f *Files) Stat(ctx context.Context, name string) (Entry, error) {
	path, err := ParseStoredPath(name)
	if err != nil {
		return Entry{}, err
	}
	return f.store.Stat(ctx, path)
}

// List returns what is directly inside a folder, by name, apart from mrw's own folders.
func (f *Files) List(ctx context.Context, folder string) ([]Entry, error) {
	path, err := ParseStoredPath(folder)
	if err != nil {
		return nil, err
	}
	entries, err := f.store.List(ctx, path)
	return slices.DeleteFunc(entries, func(entry Entry) bool { return entry.Path.IsReserved() }), err
}

// Find returns what the paths name or match.
func (f *Files) Find(ctx context.Context, paths ...string) ([]Entry, error) {
	return f.find(ctx, paths, ParseStoredPath)
}

// FindStored is Find, but refuses a path outside the cluster's store.
func (f *Files) FindStored(ctx context.Context, paths ...string) ([]Entry, error) {
	return f.find(ctx, paths, parseClusterPath)
}

func parseClusterPath(text string) (Path, error) {
	path, err := ParseStoredPath(text)
	if err == nil && path.Scheme() != wire.SchemeCluster {
		err = usagef("%s is not in the cluster's store", text)
	}
	return path, err
}

func (f *Files) find(ctx context.Context, paths []string, parse pathParser) (entries []Entry, err error) {
	for _, text := range paths {
		path, err := parse(text)
		if err != nil {
			return nil, err
		}
		found, err := store.Find(ctx, f.store, path)
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
	return entries, nil
}

// Walk visits top and all below it, by name. If visit returns [fs.SkipDir], nothing below that entry is visited.
func (f *Files) Walk(ctx context.Context, top Entry, visit func(Entry) error) error {
	return store.Walk(ctx, f.store, top, visit)
}

// Usage adds up a file, or a folder with all that is in it. Sizes are in bytes.
type Usage struct {
	Folders, Files int
	Size           int64
	Stored         int64 // in the replicas that exist
	Replicated     int64 // in the replicas that are wanted; a file outside the cluster's store has one
}

// Usage adds up top and all below it.
func (f *Files) Usage(ctx context.Context, top Entry) (u Usage, err error) {
	err = f.Walk(ctx, top, func(entry Entry) error {
		switch entry.Kind {
		case Folder:
			u.Folders++
		case store.Special: // it holds no data
		case File:
			u.Files, u.Size, u.Replicated = u.Files+1, u.Size+entry.Size, u.Replicated+entry.Size
		}
		if layout := entry.Layout; layout != nil {
			u.Replicated += entry.Size * int64(layout.Replicas-1)
			for index, block := range layout.Blocks {
				u.Stored += layout.Block(index).Length * int64(len(block.Replicas))
			}
		}
		return nil
	})
	return u, err
}

// Mkdir makes a folder with its parents. In S3 it does nothing, as a folder comes into being with its first file.
func (f *Files) Mkdir(ctx context.Context, folder string) error {
	return atPath(ctx, folder, f.store.MkdirAll)
}

// MarkFolder is Mkdir, but in S3 it writes the empty object by which Hadoop and consoles mark a folder.
func (f *Files) MarkFolder(ctx context.Context, folder string) error {
	return atPath(ctx, folder, func(ctx context.Context, path Path) error {
		if path.Scheme() == wire.SchemeS3 {
			return store.S3{}.MarkFolder(ctx, path)
		}
		return f.store.MkdirAll(ctx, path)
	})
}

// RemoveAll removes a file, or a folder with all that is in it. In the cluster's store, that goes to the trash.
// It takes no pattern, and succeeds if nothing is there.
func (f *Files) RemoveAll(ctx context.Context, name string) error { return f.remove(ctx, name, false) }

// DeleteAll is RemoveAll, but skips the trash.
func (f *Files) DeleteAll(ctx context.Context, name string) error { return f.remove(ctx, name, true) }

func (f *Files) remove(ctx context.Context, name string, skipTrash bool) error {
	return atPath(ctx, name, func(ctx context.Context, path Path) error {
		if err := f.checkRemovable(ctx, path); err != nil {
			return err
		} else if path.Scheme() != wire.SchemeCluster {
			return f.store.RemoveAll(ctx, path)
		}
		_, err := rpc.RemoveFiles.Call(ctx, f.master, wire.RemoveRequest{Name: path.Name(), Removal: removal(skipTrash)})
		return err
	})
}

// checkRemovable refuses a root, and an object whose removal would take the folder of the same name with it.
func (f *Files) checkRemovable(ctx context.Context, path Path) error {
	if IsRootPath(path) {
		return &PathError{path, IsRoot}
	} else if path.Scheme() != wire.SchemeS3 {
		return nil
	}
	entry, err := f.store.Stat(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil || entry.Kind != File {
		return err
	}
	inside, err := f.store.List(ctx, path)
	if len(inside) > 0 {
		return &PathError{path, IsFileAndFolder}
	}
	return err
}

// SetReplicas changes how many replicas stored files, or all the files in folders, are to have.
func (f *Files) SetReplicas(ctx context.Context, replicas int, paths ...string) error {
	entries, err := f.FindStored(ctx, paths...)
	for i := 0; i < len(entries) && err == nil; i++ {
		_, err = rpc.SetReplicas.Call(ctx, f.master, wire.ReplicasRequest{Name: entries[i].Path.Name(), Replicas: replicas})
	}
	return err
}

// DateFolders gives a time to each folder that has none, from what is in it. That takes a request for each.
func (f *Files) DateFolders(ctx context.Context, entries []Entry) error {
	return store.DateFolders(ctx, f.store, entries)
}

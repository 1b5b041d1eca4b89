// Package namespace is the tree of stored files, and the record of which blocks
// belong to it. It is pure: the same operations in the same order give the same
// tree, which is how the master's log restores it.
package namespace

import (
	"path"
	"slices"
	"strings"

	"mrw/wire"
)

// Namespace is not safe for concurrent use.
type Namespace struct {
	tree       tree
	root       node
	lastFolder folderID
	removed    []node // folders whose content is still in the tree
	fileCount  int    // with those in the trash
	trash      Trash
	now        int64 // the time of the operation that is being applied

	committed uploadIndex
	uploads   map[wire.FileID]bool // begun, and neither committed nor abandoned

	// issued is the last serial that each epoch of this history gave out. A block
	// beyond it was written under a namespace that this one knows nothing of.
	issued          map[wire.Epoch]uint64
	last            wire.FileID
	uploadsAtBackup map[wire.FileID]bool // were open when a backup was taken, and may have become files after it

	retryCache retryCache
	watches    []*Moves
}

// New returns an empty namespace.
func New() *Namespace {
	tree := newTree()
	return &Namespace{
		tree: tree, trash: newTrash(tree), root: node{folder: &folder{}}, committed: newUploadIndex(),
		uploads: map[wire.FileID]bool{}, issued: map[wire.Epoch]uint64{}, uploadsAtBackup: map[wire.FileID]bool{},
		retryCache: retryCache{begun: map[wire.CallID]wire.FileID{}},
	}
}

func pathError(code wire.Code, name, problem string) error {
	return wire.Errorf(code, "%s %s", wire.SchemeCluster.Path(name), problem)
}

// splitPath accepts only clean absolute paths, so no stored name can lead out of the folder that it is later
// copied to.
func splitPath(name string) ([]string, error) {
	if name == "/" {
		return nil, nil
	}
	if !path.IsAbs(name) || path.Clean(name) != name || strings.ContainsRune(name, 0) {
		return nil, wire.Errorf(wire.ErrInvalid, "%q is not a clean absolute path", name)
	}
	parts := strings.Split(name[1:], "/")
	if len(name) > wire.MaxPathBytes || slices.ContainsFunc(parts, func(part string) bool { return len(part) > wire.MaxNameBytes }) {
		return nil, errTooLong(name)
	}
	return parts, nil
}

func errTooLong(name string) error {
	return wire.Errorf(wire.ErrInvalid, "%.60q...: a name may have at most %d bytes, and a whole path at most %d", name, wire.MaxNameBytes, wire.MaxPathBytes)
}

func (ns *Namespace) find(name string) (node, error) {
	parts, err := splitPath(name)
	if err != nil {
		return node{}, err
	}
	n := ns.tree.descend(ns.root, parts)
	if !n.exists() {
		return node{}, pathError(wire.ErrNotFound, name, "does not exist")
	}
	return n, nil
}

func (ns *Namespace) findFolder(name string) (node, error) {
	n, err := ns.find(name)
	if err == nil && n.file != nil {
		err = pathError(wire.ErrInvalid, name, "is a file, not a folder")
	}
	return n, err
}

// parentOf returns the folder in which name is, or would be.
func (ns *Namespace) parentOf(name string) (node, error) {
	if _, err := splitPath(name); err != nil {
		return node{}, err
	} else if name == "/" {
		return node{}, pathError(wire.ErrInvalid, name, "is the root folder, which cannot be replaced, moved or removed")
	}
	return ns.findFolder(path.Dir(name))
}

// parentForNew returns the folder in which something new may take this name.
func (ns *Namespace) parentForNew(name string, replaceFile bool) (node, error) {
	parent, err := ns.parentOf(name)
	if err != nil {
		return node{}, err
	}
	if existing := ns.tree.child(parent, path.Base(name)); existing.exists() && (!replaceFile || existing.file == nil) {
		return node{}, pathError(wire.ErrExists, name, "already exists")
	}
	return parent, nil
}

// link puts n in parent, where its path is name.
func (ns *Namespace) link(parent node, name string, n node) {
	ns.tree.insert(parent, path.Base(name), n)
	ns.noteLength(name, len(name)+n.longest())
}

// noteLength tells the folders on the way to name that a path through them has this length.
func (ns *Namespace) noteLength(name string, length int) {
	parent := ns.root
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		if part != "" {
			parent, length = ns.tree.child(parent, part), length-len("/")-len(part)
			parent.folder.longest = max(parent.folder.longest, length)
		}
	}
}

// putFile puts a file in the place of any that has its name, and returns the uploads of both.
func (ns *Namespace) putFile(parent node, name string, file *wire.File) (touched []wire.FileID) {
	if replaced := ns.tree.child(parent, path.Base(name)); replaced.exists() {
		touched = ns.unlink(replaced)
	}
	ns.link(parent, name, node{file: file})
	return append(touched, ns.index(file)...)
}

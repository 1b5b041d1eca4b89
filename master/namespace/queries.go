package namespace

import (
	"iter"
	"maps"
	"path"
	"slices"

	"mrw/wire"
)

func (n *node) info(name string) wire.FileInfo {
	if n.file == nil {
		return wire.FileInfo{Name: name}
	}
	return wire.FileInfo{Name: name, File: new(*n.file)}
}

// Stat describes a file or folder.
func (ns *Namespace) Stat(name string) (wire.FileInfo, error) {
	n, err := ns.find(name)
	if err != nil {
		return wire.FileInfo{}, err
	}
	return n.info(path.Base(name)), nil
}

// pageWeight bounds a page to about a megabyte: an entry weighs one, and so does each of its blocks.
const pageWeight = 4096

// List returns a page of a folder's entries.
func (ns *Namespace) List(query wire.ListQuery) (page wire.ListPage, err error) {
	folder, err := ns.findFolder(query.Folder)
	if err != nil {
		return page, err
	}
	next, found := slices.BinarySearch(folder.names(), query.After)
	if found {
		next++
	}
	weight := 0
	for _, name := range folder.names()[next:] {
		if page.More = weight >= pageWeight; page.More {
			break
		}
		info := folder.children[name].info(name)
		page.Entries = append(page.Entries, info)
		weight++
		if info.File != nil {
			weight += info.File.BlockCount()
		}
	}
	return page, nil
}

// Fate is what a namespace has to say about a block.
type Fate uint8

// The fates.
const (
	Wanted    Fate = iota // it is part of a file
	Uploading             // it may become so
	Garbage               // its file was removed, or its upload abandoned
	Foreign               // it is from a history that this namespace does not know
)

// Fate returns the fate of a block and, if it is wanted, its file.
func (ns *Namespace) Fate(block wire.BlockID) (Fate, *wire.File) {
	switch file := ns.files[block.File]; {
	case file != nil && block.Index < file.BlockCount():
		return Wanted, file
	case ns.uploads[block.File]:
		return Uploading, nil
	case block.File.Serial <= ns.issued[block.File.Epoch] && !ns.strays[block.File]:
		return Garbage, nil
	}
	return Foreign, nil
}

// Files yields every file, in no order.
func (ns *Namespace) Files() iter.Seq2[wire.FileID, *wire.File] { return maps.All(ns.files) }

// Uploads lists those under way, the oldest first.
func (ns *Namespace) Uploads() []wire.FileID {
	return slices.SortedFunc(maps.Keys(ns.uploads), wire.FileID.Compare)
}

// Uploading reports whether the upload is under way.
func (ns *Namespace) Uploading(id wire.FileID) bool { return ns.uploads[id] }

// Epoch is the current epoch.
func (ns *Namespace) Epoch() wire.Epoch { return ns.last.Epoch }

// Pristine reports whether no upload has ever begun.
func (ns *Namespace) Pristine() bool { return ns.last.Serial == 0 }

package namespace

import (
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"mrw/wire"
)

// Operation is a change to the namespace. Exactly one field after Call, Time and Removal is set.
type Operation struct {
	Call           wire.CallID         `codec:"Call,omitempty"`    // an operation that has succeeded is not done again
	Time           time.Time           `codec:"Time,omitempty"`    // for the folders that it makes or changes
	Removal        *wire.Removal       `codec:"Removal,omitempty"` // of what a Commit, Rename, Remove or Undelete takes away
	NewEpoch       wire.Epoch          `codec:"NewEpoch,omitempty"`
	Begin          *wire.UploadRequest `codec:"Begin,omitempty"`
	Commit         *Commit             `codec:"Commit,omitempty"`
	Concat         *Concat             `codec:"Concat,omitempty"`
	Abandon        *wire.FileID        `codec:"Abandon,omitempty"`
	MakeFolders    string              `codec:"MakeFolders,omitempty"`
	Rename         []wire.Rename       `codec:"Rename,omitempty"`
	Remove         string              `codec:"Remove,omitempty"`
	Undelete       *wire.Undelete      `codec:"Undelete,omitempty"`
	Purge          []wire.TrashID      `codec:"Purge,omitempty"`
	SetReplicas    *SetReplicas        `codec:"SetReplicas,omitempty"`
	ReleaseForeign []wire.FileID       `codec:"Disown,omitempty"` // foreign files, and those before them in their epochs, become garbage
}

// Commit makes an upload a file.
type Commit struct {
	Name    string    `codec:"Name"`
	Replace bool      `codec:"Replace"`
	File    wire.File `codec:"File"`
}

// SetReplicas is one page of a change of replicas.
type SetReplicas struct {
	wire.ReplicasRequest
	From  string `codec:"From,omitempty"`  // the last page's [Result.Next]
	Limit int    `codec:"Limit,omitempty"` // on the files, folders and extents in the page, or zero for none
}

// Result is the outcome of an operation. One that fails has changed nothing.
type Result struct {
	Err     error
	Begun   wire.FileID
	Touched []wire.FileID // uploads whose blocks may have changed state, or need other replicas
	Next    string        // where the next page starts, if there is one
	Removed []string      // the paths that a [wire.Removal] has taken away, or that the purged items had
}

// Apply carries out an operation.
func (ns *Namespace) Apply(op Operation) Result {
	if begun, repeated := ns.retryCache.begun[op.Call]; repeated {
		return Result{Begun: begun}
	}
	if op.Commit != nil && ns.committed.find(op.Commit.File.ID) != nil {
		return Result{} // a repeat too. It is not cached, since a master that has reclaimed the file refuses it.
	}
	ns.now = nanoseconds(op.Time)
	result := ns.apply(op)
	if result.Err != nil {
		return result
	}
	ns.touchParents(op)
	if op.Call != 0 && result.Next == "" { // all pages have the same call
		ns.retryCache.add(RetryCacheEntry{op.Call, result.Begun})
	}
	reclaimed, _ := ns.Reclaim(reclaimedPerOperation)
	result.Touched = append(result.Touched, reclaimed...)
	return result
}

func (ns *Namespace) apply(op Operation) (result Result) {
	switch {
	case op.NewEpoch != 0:
		if ns.last.Epoch == 0 {
			ns.touch("/", ns.now)
		}
		ns.last.Epoch = op.NewEpoch
	case op.Begin != nil:
		result.Begun, result.Err = ns.begin(*op.Begin)
	case op.Commit != nil:
		result.Err = ns.commit(*op.Commit, op.Removal, &result)
	case op.Concat != nil:
		result.Touched, result.Err = ns.concat(*op.Concat)
	case op.Abandon != nil:
		delete(ns.uploads, *op.Abandon)
		result.Touched = []wire.FileID{*op.Abandon}
	case op.MakeFolders != "":
		result.Err = ns.makeFolders(op.MakeFolders)
	case op.Rename != nil:
		result.Err = ns.renameAll(op.Rename, op.Removal, &result)
	case op.Remove != "":
		result.Err = ns.remove(op.Remove, op.Removal, &result)
	case op.Undelete != nil:
		result.Err = ns.undelete(*op.Undelete, op.Removal, &result)
	case op.Purge != nil:
		ns.purge(op.Purge, &result)
	case op.SetReplicas != nil:
		result.Touched, result.Next, result.Err = ns.setReplicas(*op.SetReplicas)
	case op.ReleaseForeign != nil:
		for _, id := range op.ReleaseForeign {
			ns.issued[id.Epoch] = max(ns.issued[id.Epoch], id.Serial)
			delete(ns.uploadsAtBackup, id)
		}
	}
	return result
}

func (ns *Namespace) begin(request wire.UploadRequest) (wire.FileID, error) {
	if _, err := ns.parentForNew(request.Name, request.Replace); err != nil {
		return wire.FileID{}, err
	}
	id := ns.nextID()
	ns.uploads[id] = true
	return id, nil
}

func (ns *Namespace) nextID() wire.FileID {
	ns.last.Serial++
	ns.issued[ns.last.Epoch] = ns.last.Serial
	return ns.last
}

func (ns *Namespace) commit(c Commit, removal *wire.Removal, result *Result) error {
	file := c.File
	switch {
	case !ns.uploads[file.ID]:
		return pathError(wire.ErrStale, c.Name, "was not written: its upload expired, because the master did not hear from the writer for too long")
	case !file.Plausible():
		return pathError(wire.ErrInvalid, c.Name, "has an impossible size or block size")
	}
	parent, err := ns.parentForNew(c.Name, c.Replace)
	if err = errors.Join(err, checkReplicas(file.Replicas)); err != nil {
		return err
	}
	delete(ns.uploads, file.ID)
	ns.discard(ns.tree.child(parent, path.Base(c.Name)), c.Name, removal, result)
	result.Touched = append(result.Touched, ns.putFile(parent, c.Name, &file)...)
	return nil
}

func checkReplicas(replicas int) error {
	if replicas < 1 || replicas > wire.MaxReplicas {
		return wire.Errorf(wire.ErrInvalid, "a file must have from 1 to %d replicas", wire.MaxReplicas)
	}
	return nil
}

func (ns *Namespace) makeFolders(name string) error {
	parts, err := splitPath(name)
	if err != nil {
		return err
	}
	parent := ns.root
	for i, part := range parts {
		child := ns.tree.child(parent, part)
		if child.file != nil {
			return pathError(wire.ErrExists, strings.Join(parts[:i+1], "/"), "is a file, not a folder")
		} else if child.folder == nil {
			ns.lastFolder++
			child = ns.tree.insert(parent, part, node{folder: &folder{id: ns.lastFolder, modified: ns.now}})
			if parent.modified() != ns.now && ns.now != 0 {
				ns.touch("/"+strings.Join(parts[:i], "/"), ns.now)
			}
		}
		parent = child
	}
	ns.noteLength(name, len(name))
	return nil
}

// renameAll makes all of the moves or none.
func (ns *Namespace) renameAll(moves []wire.Rename, removal *wire.Removal, result *Result) error {
	for i, move := range moves {
		if err := ns.rename(move.From, move.To); err != nil {
			for _, made := range slices.Backward(moves[:i]) {
				_ = ns.rename(made.To, made.From) // it was just there
			}
			return err
		}
	}
	for _, move := range moves {
		ns.noteMove(move)
		if move.Displaces {
			displaced, _ := ns.find(move.To) // a later move may have taken it
			ns.discard(displaced, move.From, removal, result)
		}
	}
	return nil
}

func (ns *Namespace) rename(from, to string) error {
	moved, err := ns.find(from)
	if err != nil {
		return err
	}
	if _, err := ns.parentOf(from); err != nil {
		return err
	}
	target, err := ns.parentForNew(to, false)
	if err != nil {
		return err
	}
	if strings.HasPrefix(to, from+"/") {
		return pathError(wire.ErrInvalid, from, "cannot move into itself")
	}
	if err := ns.tree.checkLengths(to, moved); err != nil {
		return err
	}
	ns.tree.Delete(moved)
	ns.link(target, to, moved)
	return nil
}

func (ns *Namespace) remove(name string, removal *wire.Removal, result *Result) error {
	removed, err := ns.find(name)
	if errors.Is(err, wire.ErrNotFound) {
		return nil
	}
	if _, err := ns.parentOf(name); err != nil {
		return err
	}
	ns.discard(removed, name, removal, result)
	ns.touch(path.Dir(name), ns.now)
	return nil
}

func (ns *Namespace) setReplicas(page SetReplicas) (touched []wire.FileID, next string, err error) {
	top, err := ns.find(page.Name)
	if err = errors.Join(err, checkReplicas(page.Replicas)); err != nil {
		return nil, "", err
	}
	var files []node
	var items int
	from := strings.FieldsFunc(page.From, func(r rune) bool { return r == '/' })
	ns.tree.walk("", top, from, func(name string, n node) bool {
		if page.Limit > 0 && items >= page.Limit {
			next = name
			return false
		}
		if items++; n.file != nil {
			files, items = append(files, n), items+len(n.file.Extents)
		}
		return true
	})
	for _, n := range files {
		ns.unindex(n.file)
		n.file = new(*n.file)
		n.file.Replicas = page.Replicas
		ns.tree.ReplaceOrInsert(n)
		touched = append(touched, ns.index(n.file)...)
	}
	return touched, next, nil
}

package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mrw/wire"
	"mrw/wire/rpc"
)

// TrashEntry is a file or a folder that has been removed from the cluster's store, or replaced there.
type TrashEntry = wire.TrashEntry

func thisUser() wire.User {
	self := wire.User{Name: os.Getenv("USER")}
	if account, err := user.Current(); err == nil {
		self.Name = account.Username
	}
	self.Host, _ = os.Hostname()
	return self
}

func removal(skipTrash bool) *wire.Removal {
	return &wire.Removal{User: thisUser(), SkipTrash: skipTrash}
}

// Trash lists what has been removed from these paths or from below them, the oldest first. A path may be a pattern.
func (f *Files) Trash(ctx context.Context, paths ...string) ([]TrashEntry, error) {
	all, err := f.wholeTrash(ctx)
	if err != nil {
		return nil, err
	}
	chosen := map[wire.TrashID]bool{}
	for _, text := range paths {
		name, err := storedName(text)
		if err != nil {
			return nil, err
		}
		found := selected(all, func(entry TrashEntry) bool { _, holds := within(name, entry.Path); return holds })
		if len(found) == 0 {
			found = selected(all, func(entry TrashEntry) bool { return matches(name+"/**", entry.Path) })
		}
		for _, entry := range found {
			chosen[entry.ID] = true
		}
	}
	return selected(all, func(entry TrashEntry) bool { return chosen[entry.ID] }), nil
}

// Purge deletes entries of the trash for good.
func (f *Files) Purge(ctx context.Context, entries []TrashEntry) error {
	for page := range slices.Chunk(entries, wire.TrashItemsPerCall) {
		request := wire.PurgeRequest{By: thisUser()}
		for _, entry := range page {
			request.Items = append(request.Items, entry.ID)
		}
		if _, err := rpc.PurgeTrash.Call(ctx, f.master, request); err != nil {
			return err
		}
	}
	return nil
}

// UndeleteOptions say what to do if something else has taken a removed file's place.
type UndeleteOptions struct {
	To      string // another path to put it at
	Replace bool   // what is there, which then goes to the trash
}

// Undelete brings back what was last removed from a path, even if that went with a folder above it. If nothing was, the
// path is taken for a pattern of the paths in the trash. It returns the paths that are back, also after an error.
func (f *Files) Undelete(ctx context.Context, text string, options UndeleteOptions) (back []string, err error) {
	name, err := storedName(text)
	if err == nil && options.To != "" {
		options.To, err = storedName(options.To)
	}
	if err != nil {
		return nil, err
	}
	all, err := f.wholeTrash(ctx)
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.Backward(all) {
		if rest, holds := within(entry.Path, name); holds {
			if back, err = f.undelete(ctx, back, entry, rest, options); !errors.Is(err, fs.ErrNotExist) {
				return back, err
			}
		}
	}
	matched := newestOfEachPath(selected(all, func(entry TrashEntry) bool { return matches(name, entry.Path) }))
	if len(matched) == 0 {
		return nil, wire.Errorf(wire.ErrNotFound, "%s is not in the trash: see `mrw fs trash`", name)
	} else if len(matched) > 1 && options.To != "" {
		return nil, usagef("%s matches %d paths in the trash, and only one can be given another name", name, len(matched))
	}
	var failures []error
	for _, entry := range matched {
		if back, err = f.undelete(ctx, back, entry, "", options); err != nil && !errors.Is(err, fs.ErrExist) {
			return back, err
		}
		failures = append(failures, err)
	}
	return back, cmp.Or(failures...)
}

// undelete appends the path that it has brought back.
func (f *Files) undelete(ctx context.Context, back []string, entry TrashEntry, rest string, options UndeleteOptions) ([]string, error) {
	from := path.Join(entry.Path, rest)
	request := wire.UndeleteRequest{Undelete: wire.Undelete{Item: entry.ID, Within: rest, To: cmp.Or(options.To, from)}}
	if options.Replace {
		request.Removal = removal(false)
	}
	if _, err := rpc.Undelete.Call(ctx, f.master, request); err != nil {
		return back, fmt.Errorf("%s is not back: %w", from, err)
	}
	return append(back, request.To), nil
}

// newestOfEachPath orders the entries by path, so that a folder comes back before what was removed from it earlier.
func newestOfEachPath(entries []TrashEntry) []TrashEntry {
	slices.SortFunc(entries, func(a, b TrashEntry) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(b.ID, a.ID)) })
	return slices.CompactFunc(entries, func(a, b TrashEntry) bool { return a.Path == b.Path })
}

func (f *Files) wholeTrash(ctx context.Context) (all []TrashEntry, _ error) {
	for after := wire.TrashID(0); ; after = all[len(all)-1].ID {
		page, err := rpc.ListTrash.Call(ctx, f.master, after)
		if all = append(all, page...); err != nil || len(page) < wire.TrashItemsPerCall {
			return all, err
		}
	}
}

func storedName(text string) (string, error) {
	parsed, err := parseClusterPath(text)
	return parsed.Name(), err
}

// within returns the path of name relative to top, if it is top or lies below it.
func within(top, name string) (rest string, holds bool) {
	rest, holds = strings.CutPrefix(name+"/", strings.TrimSuffix(top, "/")+"/")
	return strings.TrimSuffix(rest, "/"), holds
}

func matches(pattern, name string) bool { return doublestar.MatchUnvalidated(pattern, name) }

func selected(entries []TrashEntry, keep func(TrashEntry) bool) []TrashEntry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry TrashEntry) bool { return !keep(entry) })
}

// OwnTrash lists what this user has removed, from any machine.
func (f *Files) OwnTrash(ctx context.Context) ([]TrashEntry, error) {
	all, err := f.wholeTrash(ctx)
	self := thisUser().Name
	return selected(all, func(entry TrashEntry) bool { return entry.Name == self }), err
}

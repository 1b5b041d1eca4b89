package store

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"mrw/wire"
)

// A claim says which partitions a job publishes. While it does, the table holds a copy, _PUBLISHING-JOB. That keeps
// readers out, and other jobs away from those partitions. A job puts its copy there before it looks for those
// of others, so of two that want one partition, at least one finds the other's.
type claim struct {
	Folders  []string `json:"partitions"`
	Replaced []string `json:"replaced,omitempty"`
}

const claimFile = "claim"

func (o Output) claimMarker() wire.Path {
	job := o.Scratch.Base()
	if job == wire.StagedScratch {
		job = o.Scratch.Dir().Base()
	}
	return o.Path.Join(publishingMarker + "-" + strings.TrimPrefix(job, scratchPrefix))
}

// claim puts the marker in the table. Unless an earlier call has made the claim, it then checks the merge, and if that is refused leaves the table as it was.
func (o Output) claim(ctx context.Context, m Merge, earlier *claim) (*claim, error) {
	if earlier != nil {
		return earlier, o.putClaimMarker(ctx, earlier) // which syncs the scratch folder too
	}
	claimed := &claim{Folders: m.Folders}
	err := o.putClaimMarker(ctx, claimed)
	if err == nil {
		claimed.Replaced, err = o.checkMergeAtRest(ctx, m)
	}
	if err == nil {
		return claimed, o.saveClaim(ctx, o.Scratch.Join(claimFile), claimed, Options{})
	}
	if _, absent := o.Store.Stat(ctx, o.Scratch.Join(claimFile)); errors.Is(absent, fs.ErrNotExist) { // or else this driver is stale
		_ = o.releaseClaim(ctx) // the first error says more
	}
	return nil, err
}

// checkMergeAtRest checks again if another job has ended meanwhile, as neither its claim nor its partitions may have been seen.
func (o Output) checkMergeAtRest(ctx context.Context, m Merge) (replaced []string, err error) {
	const tries = 20
	after, _ := o.Store.Stat(ctx, o.Path.Join(SuccessMarker)) // which a table may lack
	for range tries {
		before := after
		if replaced, err = o.CheckMerge(ctx, m); err != nil {
			return nil, err
		}
		if after, _ = o.Store.Stat(ctx, o.Path.Join(SuccessMarker)); after.Version == before.Version && after.Modified.Equal(before.Modified) {
			return replaced, nil
		}
	}
	return nil, wire.Errorf(wire.ErrChanged, "%s keeps changing, as other jobs publish to it", o.Path)
}

// putClaimMarker puts the copy of a claim in the table. On a disk it moves that in from the scratch folder, which
// shows that the partitions can be moved too.
func (o Output) putClaimMarker(ctx context.Context, claimed *claim) error {
	if o.Path.Scheme() == wire.SchemeS3 {
		return o.saveClaim(ctx, o.claimMarker(), claimed, Options{Replace: true})
	}
	private := o.Scratch.Join(publishingMarker)
	if err := o.saveClaim(ctx, private, claimed, Options{Replace: true}); err != nil {
		return err
	} else if err := o.Store.Rename(ctx, Move{From: private, To: o.claimMarker()}); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return o.Store.Sync(ctx, o.Path)
}

func (o Output) releaseClaim(ctx context.Context) error {
	if o.Path.Scheme() == wire.SchemeCluster {
		return nil
	} else if err := o.Store.RemoveAll(ctx, o.claimMarker()); err != nil {
		return err
	}
	return o.Store.Sync(ctx, o.Path)
}

func (o Output) saveClaim(ctx context.Context, path wire.Path, claimed *claim, options Options) error {
	if err := o.Store.MkdirAll(ctx, o.Scratch); err != nil {
		return err
	}
	return Save(ctx, o.Store, path, options, func(w io.Writer) error { return json.NewEncoder(w).Encode(claimed) })
}

func (o Output) readClaim(ctx context.Context, path wire.Path) (*claim, error) {
	text, err := readSmallFile(ctx, o.Store, path)
	if err != nil {
		return nil, err
	}
	claimed := new(claim)
	if json.Unmarshal([]byte(text), claimed) != nil {
		return nil, wire.Errorf(wire.ErrCorrupt, "%s does not say which partitions its job publishes", path)
	}
	return claimed, nil
}

// checkOtherJob fails if the marker is of another job, which publishes the whole table or any of these folders.
func (o Output) checkOtherJob(ctx context.Context, marker wire.Path, folders []string) error {
	if marker.Base() == publishingMarker {
		return Entry{Path: marker, publishing: publishingMarker}.CheckPublished()
	} else if marker == o.claimMarker() || folders == nil {
		return nil
	}
	other, err := o.readClaim(ctx, marker)
	if err != nil {
		return ignoreAbsence(err)
	}
	for _, folder := range other.Folders {
		if _, found := slices.BinarySearch(folders, folder); found {
			return wire.Errorf(wire.ErrExists, "another job is publishing %s, or failed while doing so: if it has ended, remove %s and run it again with --replace-partitions",
				o.Path.Join(folder), marker)
		}
	}
	return nil
}

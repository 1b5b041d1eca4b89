package master

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"mrw/internal/wait"
	"mrw/master/namespace"
	"mrw/store"
	"mrw/wire"
)

const (
	// unfetchedLife is how long a job's output waits for a submitter who has gone.
	unfetchedLife = 7 * 24 * time.Hour
	keptBinaries  = 16
	// binaryGrace covers the time from a submitter's finding its binary stored to its submitting.
	binaryGrace = 10 * time.Minute
)

// collect keeps mrw's own folders in the store from growing for ever.
func (f *files) collect(ctx context.Context) {
	for wait.Sleep(ctx, wire.UploadLease/4) == nil {
		var unwanted []string
		f.update(func() {
			if !f.replicas.NamespaceMayBeStale() {
				unwanted = append(f.abandonedStaging(time.Now()), f.staleBinaries(time.Now())...)
			}
		})
		for _, name := range unwanted {
			_, _ = f.change(ctx, namespace.Operation{Remove: name}, nil) // if not now, then next time
		}
	}
}

func (f *files) entries(folder wire.Path) (all []wire.FileInfo) {
	for query, more := (wire.ListQuery{Folder: folder.Name()}), true; more; {
		page, _ := f.ns.List(query) // there may be no such folder
		all, more = append(all, page.Entries...), page.More
		if more {
			query.After = all[len(all)-1].Name
		}
	}
	return all
}

// abandonedStaging finds what submitters staged and then never submitted or fetched,
// and what jobs left that ended with no worker to clean up.
func (f *files) abandonedStaging(now time.Time) (abandoned []string) {
	unclaimed := map[wire.JobID]time.Time{}
	for _, entry := range f.entries(wire.Staging("")) {
		job := wire.JobID(entry.Name)
		if f.jobs.Active(job) || f.holdsOutput(wire.Staging(job), now) {
			continue
		}
		if unclaimed[job] = cmp.Or(f.unclaimed[job], now); now.Sub(unclaimed[job]) > wire.UploadLease {
			abandoned = append(abandoned, wire.Staging(job).Name())
		}
	}
	f.unclaimed = unclaimed
	return abandoned
}

// holdsOutput reports whether there is output that may yet be fetched, or from a publication that failed.
func (f *files) holdsOutput(staging wire.Path, now time.Time) bool {
	if marker, _ := f.ns.Stat(staging.Join(wire.StagedOutput).Join(store.SuccessMarker).Name()); marker.File != nil {
		return now.Sub(marker.File.Modified) < unfetchedLife
	}
	_, notPublishing := f.ns.Stat(staging.Join(wire.StagedScratch).Join(store.AssembledMarker).Name())
	return notPublishing == nil
}

var binariesFolder = wire.BinaryID("").Path()

// noteUse is told of every file that is looked up, as a binary is before it is used.
func (f *files) noteUse(name string, info wire.FileInfo) {
	if info.File != nil && path.Dir(name) == binariesFolder.Name() {
		f.binaryUsed[info.Name] = time.Now()
	}
}

// staleBinaries finds those that no job needs, beyond the ones used last.
func (f *files) staleBinaries(now time.Time) (stale []string) {
	used := map[string]time.Time{}
	binaries := slices.DeleteFunc(f.entries(binariesFolder), func(entry wire.FileInfo) bool { return entry.File == nil })
	for _, entry := range binaries {
		used[entry.Name] = cmp.Or(f.binaryUsed[entry.Name], entry.File.Modified)
	}
	f.binaryUsed = used
	slices.SortStableFunc(binaries, func(a, b wire.FileInfo) int { return used[b.Name].Compare(used[a.Name]) })
	for _, entry := range binaries[min(len(binaries), keptBinaries):] {
		if now.Sub(used[entry.Name]) > binaryGrace && !f.jobs.NeedsBinary(wire.BinaryID(entry.Name)) {
			stale = append(stale, binariesFolder.Join(entry.Name).Name())
		}
	}
	return stale
}

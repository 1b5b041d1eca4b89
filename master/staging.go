package master

import (
	"cmp"
	"context"
	"time"

	"mrw/master/namespace"
	"mrw/store"
	"mrw/wire"
)

// collectStaging removes what submitters staged and then never submitted, and
// what jobs left that ended with no worker to clean up.
func (f *files) collectStaging(ctx context.Context) {
	for wire.Sleep(ctx, wire.UploadLease/4) == nil {
		var abandoned []wire.JobID
		f.update(func() { abandoned = f.abandonedStaging(time.Now()) })
		for _, job := range abandoned {
			_, _ = f.change(namespace.Operation{Remove: wire.Staging(job).Name()}, nil) // if not now, then next time
		}
	}
}

func (f *files) abandonedStaging(now time.Time) (abandoned []wire.JobID) {
	unclaimed := map[wire.JobID]time.Time{}
	for query, more := (wire.ListQuery{Folder: wire.Staging("").Name()}), !f.replicas.Doubtful(); more; {
		page, _ := f.ns.List(query) // there may be no such folder
		for _, entry := range page.Entries {
			job := wire.JobID(entry.Name)
			if query.After = entry.Name; f.ledger.Active(job) || f.holdsOutput(wire.Staging(job)) {
				continue
			}
			if unclaimed[job] = cmp.Or(f.unclaimed[job], now); now.Sub(unclaimed[job]) > wire.UploadLease {
				abandoned = append(abandoned, job)
			}
		}
		more = page.More
	}
	f.unclaimed = unclaimed
	return abandoned
}

// holdsOutput reports whether there is output to be fetched, or from a publication that failed.
func (f *files) holdsOutput(staging wire.Path) bool {
	_, notDelivery := f.ns.Stat(staging.Join(wire.StagedOutput).Name())
	_, notPublishing := f.ns.Stat(staging.Join(wire.StagedScratch).Join(store.AssembledMarker).Name())
	return notDelivery == nil || notPublishing == nil
}

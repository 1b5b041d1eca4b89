package engine

import (
	"slices"

	"mrw/jobs/internal/records"
	"mrw/wire"
)

// Every reducer fetches from every map. Past minFetchesToMerge, neighbouring splits are merged until a fetch is
// expected to bring fetchBytes. If that leaves slots idle, the maps are divided again as they run.
const (
	minFetchesToMerge = 1 << 16
	fetchBytes        = 256 << 10
)

func mergeSplits(step *Step, splits []wire.Split, totalBytes int64, reducers int) (merged []wire.Split) {
	size := min(int64(reducers)*fetchBytes, DefaultSplitSize(totalBytes))
	if int64(len(splits))*int64(reducers) < minFetchesToMerge || totalBytes/int64(len(splits)) > size/2 || step.KeepMapsWhole() != nil {
		return splits
	}
	var room int64 // in the last of merged
	for _, split := range splits {
		source, cost := step.Sources[split.Source], split.Length()+int64(len(split.Pieces))*fileOverhead
		if records.IsCompressed(split.Pieces[0].File) {
			cost *= compressionRatio
		}
		if len(merged) == 0 || cost > room || split.Source != merged[len(merged)-1].Source || source.RowBytes > 0 || source.RecordsPerMap > 0 {
			merged, room = append(merged, split), size-cost
			continue
		}
		last := &merged[len(merged)-1]
		last.Pieces, room = append(last.Pieces, split.Pieces...), room-cost
		last.Hosts = slices.DeleteFunc(last.Hosts, func(host wire.Host) bool { return !slices.Contains(split.Hosts, host) })
	}
	for i := range merged {
		merged[i].Merged = len(merged) < len(splits) // even a split that was not merged has a new index, which t.Index would show
	}
	return merged
}

package client

import (
	"cmp"
	"context"
	"slices"

	"mrw/store"
	"mrw/wire"
)

// Health counts blocks by their state. Its JSON form is what `mrw fs fsck --json` shows.
type Health struct {
	Blocks          int          `json:"blocks"`
	Missing         int          `json:"missing_blocks"`
	UnderReplicated int          `json:"under_replicated_blocks"`
	CorruptReplicas int          `json:"corrupt_replicas"`
	Foreign         int          `json:"foreign_blocks"`
	FailedDisks     []FailedDisk `json:"failed_disks,omitempty"`
	// SwitchOn names the workers that had a missing block when they left. MayHaveMissing names those that have been off for
	// as long as the leader has led, if nothing is known of where some missing block was.
	SwitchOn       []string     `json:"switch_on,omitempty"`
	MayHaveMissing []string     `json:"may_have_missing_blocks,omitempty"`
	Files          []FileHealth `json:"files"`
}

// FailedDisk is the disk of a live worker whose blocks no longer count.
type FailedDisk struct {
	Worker string `json:"worker"`
	Dir    string `json:"dir"`
	Error  string `json:"error"`
}

// FileHealth is one file of a [Health]. Replicas is how many are wanted.
type FileHealth struct {
	Path     string        `json:"path"`
	Size     int64         `json:"size"`
	Replicas int           `json:"replicas"`
	Blocks   []BlockHealth `json:"blocks"`
}

// BlockHealth is one block of a file. Its state is "ok", "under-replicated" or "missing".
type BlockHealth struct {
	ID         string         `json:"id"`
	Size       int64          `json:"size"`
	State      string         `json:"state"`
	Replicas   []wire.Replica `json:"replicas"`
	LastSeenOn []string       `json:"last_seen_on,omitempty"` // workers that are off, if it is missing
}

// Health says where every block of the stored files at or below these paths is.
func (f *Files) Health(ctx context.Context, paths ...string) (Health, error) {
	report := Health{Files: []FileHealth{}}
	disks, err := f.Disks(ctx)
	if err != nil {
		return report, err
	}
	names := map[wire.WorkerID]string{}
	var unreported []string
	for _, disk := range disks {
		names[disk.ID], report.Foreign = disk.Name, report.Foreign+disk.Foreign
		if disk.Unreported && disk.State != wire.Drained {
			unreported = append(unreported, disk.Name)
		}
		for _, trouble := range disk.Troubles {
			if trouble.Failure != "" {
				report.FailedDisks = append(report.FailedDisks, FailedDisk{disk.Name, trouble.Dir, trouble.Failure})
			}
		}
	}
	entries, err := f.FindStored(ctx, paths...)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = f.Walk(ctx, entries[i], func(entry store.Entry) error {
			report.add(entry, names, unreported)
			return nil
		})
	}
	slices.Sort(report.SwitchOn)
	report.SwitchOn = slices.Compact(report.SwitchOn)
	return report, err
}

func (h *Health) add(entry store.Entry, names map[wire.WorkerID]string, unreported []string) {
	if entry.Layout == nil {
		return
	}
	file := FileHealth{entry.Path.Name(), entry.Size, entry.Layout.Replicas, []BlockHealth{}}
	for index, location := range entry.Layout.Blocks {
		block, replicas, intact := entry.Layout.Block(index), location.Replicas, 0
		for _, replica := range replicas {
			if !replica.Corrupt {
				intact++
			}
		}
		var absent []string
		for _, id := range location.Absent {
			absent = append(absent, cmp.Or(names[id], string(id)))
		}
		state := "ok"
		if intact == 0 {
			state, h.Missing, h.SwitchOn = "missing", h.Missing+1, append(h.SwitchOn, absent...)
			if len(absent) == 0 {
				h.MayHaveMissing = unreported
			}
		} else if intact < file.Replicas {
			state = "under-replicated"
			h.UnderReplicated++
		}
		h.Blocks++
		h.CorruptReplicas = h.CorruptReplicas + len(replicas) - intact
		slices.SortFunc(replicas, func(a, b wire.Replica) int { return cmp.Or(cmp.Compare(a.Rack, b.Rack), cmp.Compare(a.Name, b.Name)) })
		file.Blocks = append(file.Blocks, BlockHealth{block.ID.String(), block.Length, state, append([]wire.Replica{}, replicas...), absent})
	}
	h.Files = append(h.Files, file)
}

package engine

import (
	"bytes"
	"io"
	"reflect"
	"slices"

	"mrw/jobs/internal/typeinfo"
	"mrw/store"
	"mrw/wire"
)

// sideCache holds the small side files that a process has read, and the records of those that it has collected.
// Every task of a loop reads again what the driver collected in all earlier rounds.
//
// When it is full it takes no more. Replays read in one order, so evicting would drop each file just before its next use.
type sideCache struct {
	content map[fileVersion][]byte
	records map[datasetOf]any // a slice of that type
	bytes   int64
}

type fileVersion struct {
	path          wire.Path
	size, version int64
}

type datasetOf struct {
	description, paths string
	record             reflect.Type
}

const (
	maxCachedSideFile = 256 << 10
	sideCacheShare    = 16  // it takes at most this fraction of the heap
	sideCacheOverhead = 128 // of each file, besides its path and content
)

func versionOf(file store.Entry) fileVersion { return fileVersion{file.Path, file.Size, file.Version} }

func (v fileVersion) cost() int64 { return v.size + int64(len(v.path)) + sideCacheOverhead }

// admits reports whether the cache has a file, or has room for it.
func (c *sideCache) admits(file store.Entry, heap int64) bool {
	key := versionOf(file)
	return c.content[key] != nil || file.Size <= maxCachedSideFile && c.hasRoom(key.cost(), heap)
}

func (c *sideCache) hasRoom(cost, heap int64) bool { return c.bytes+cost <= heap/sideCacheShare }

// readFromMemory is for a file that the cache admits.
func (t *Task) readFromMemory(file store.Entry, read func(io.ReaderAt) error) error {
	c, key := &t.process.sideFiles, versionOf(file)
	if c.content[key] == nil {
		content := make([]byte, file.Size)
		fill := func(from io.ReaderAt) error {
			_, err := io.ReadFull(io.NewSectionReader(from, 0, file.Size), content)
			return err
		}
		var err error
		if file.Layout != nil {
			err = t.readCached(file, fill)
		} else {
			err = t.readWhole(file, func(from *io.SectionReader) error { return fill(from) })
		}
		if err != nil {
			return err
		}
		if c.content == nil {
			c.content = map[fileVersion][]byte{}
		}
		c.content[key] = content
		c.bytes += key.cost()
	}
	return read(bytes.NewReader(c.content[key]))
}

// CollectOnce returns what collect does, which is all the records of a source, read as the description says.
// It calls that only once in a process for a small dataset whose records are copied by assignment.
// The caller may change the result.
//
// The result has no spare capacity, so that append treats it alike in every run of the program.
func CollectOnce[R any](t *Task, description string, source Source, collect func() ([]R, error)) ([]R, error) {
	var paths []byte
	for _, path := range source.Paths {
		paths = append(append(paths, path...), 0)
	}
	c, key := &t.process.sideFiles, datasetOf{description, string(paths), reflect.TypeFor[R]()}
	if kept, isKept := c.records[key].([]R); isKept {
		t.Progress.Report()
		return slices.Clip(slices.Clone(kept)), nil
	}
	all, err := collect()
	if err != nil || len(paths) == 0 || !t.isDataset(source.Paths) || !typeinfo.IsCopiedByAssignment(key.record) {
		return slices.Clip(all), err
	}
	files, err := t.ListInput(source.Paths...)
	cost := int64(len(all))*int64(key.record.Size()) + store.TotalSize(files) + int64(len(paths)) + sideCacheOverhead // strings are no larger than the files
	if err == nil && c.hasRoom(cost, t.process.Heap) {
		if c.records == nil {
			c.records = map[datasetOf]any{}
		}
		c.records[key] = slices.Clone(all)
		c.bytes += cost
	}
	return slices.Clip(all), err
}

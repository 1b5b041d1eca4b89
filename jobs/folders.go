package jobs

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"mrw/jobs/engine"
	"mrw/jobs/internal/codec"
	"mrw/jobs/internal/hive"
	"mrw/shuffle"
	"mrw/wire"
)

// Folder is one level of the folders of a partitioned output, which are named as in Hive: day=2026-01-05.
type Folder[K, V any] struct {
	Column string
	Value  func(key K, value V) string // an empty one stands for a missing value
}

// WritePartitioned is [Step.Write] with each pair in the folder of its values. Each innermost folder
// gets one file, which has its pairs in their order.
//
// The pairs are shuffled by their folders, so K and V must be types that a value may have.
// If the step has a reducer, its pairs are kept first, and a second step writes them.
func (s Step[K, V]) WritePartitioned(d *Driver, out Out, format Format[K, V], folders ...Folder[K, V]) error {
	if len(folders) == 0 {
		return s.Write(d, out, format)
	} else if err := d.checkOut(out); err != nil {
		return err
	}
	columns, columnsErr := columnsOfFolders(folders)
	_, codecErr := codec.ForValue[Pair[K, V]]()
	_, formatErr := format.try()
	if s.err = cmp.Or(s.err, columnsErr, codecErr, formatErr); s.step.Map == nil {
		return s.shuffleToFolders(d, format, folders, columns)
	}
	kept, err := s.Keep(d)
	if err != nil {
		return err
	}
	counters := maps.Clone(d.last) // Counter must report the job's own step, and not the one that is added here
	if err := Map(kept.Pairs(), func(_ *Task, pair Pair[K, V], emit Emit[K, V]) error {
		emit(pair.Key, pair.Value)
		return nil
	}).shuffleToFolders(d, format, folders, columns); err != nil {
		return err
	}
	counters[wire.OutputBytes], d.last = d.last[wire.OutputBytes], counters
	return nil
}

// columnsOfFolders returns the names of the columns, escaped as they are in the names of folders.
func columnsOfFolders[K, V any](folders []Folder[K, V]) (columns []string, err error) {
	for _, folder := range folders {
		switch column := hive.Column(folder.Column); {
		case column == "" || folder.Value == nil:
			return nil, BadInput("each jobs.Folder needs a Column and a Value")
		case strings.HasPrefix(column, "."):
			return nil, BadInput("the column %q cannot name folders, because readers skip a name that starts with a dot", folder.Column)
		case slices.Contains(columns, column):
			return nil, BadInput("the output is partitioned by the column %q twice", folder.Column)
		default:
			columns = append(columns, column)
		}
	}
	return columns, nil
}

// shuffleToFolders runs a map-only step as the maps of one whose keys are the paths of folders.
func (s Step[K, V]) shuffleToFolders(d *Driver, format Format[K, V], folders []Folder[K, V], columns []string) error {
	for _, folder := range folders {
		s = s.calling(folder.Value)
	}
	s.functions = append(slices.Clip(s.functions), format) // it is called only by the reducers, so it cannot keep the maps whole
	s, err := s.prepared(d, format)
	if err != nil {
		return err
	}
	step := s.step
	step.Description += fmt.Sprintf(" in the folders %q", columns)
	step.IsOutput, step.TotalOrder, step.Columns = true, false, columns
	step.KeepMapsWhole = s.last.examine(wire.Map)
	step.KeepReducesWhole = func() *wire.KeptWhole { return &wire.KeptWhole{Cause: "it writes one file for each partition"} }
	pairs, _ := codec.ForValue[Pair[K, V]]() // WritePartitioned has checked the type
	step.Map = func(t *engine.Task, space *shuffle.Workspace, by shuffle.Partitioning) (*shuffle.Sorter, error) {
		sorter, paths := shuffle.NewSorter(space, by, nil), newFolderPaths(folders, columns)
		return sorter, s.produceIn(t, nil, func(key K, value V) {
			noteEmit(t)
			path, err := paths.of(key, value)
			if err == nil {
				sorter.Add(path, pairs.Encode(Pair[K, V]{key, value}))
				err = sorter.Err()
			}
			if err != nil {
				t.Abort(err)
			}
		})
	}
	step.Reduce = func(t *engine.Task, input groups, part *bufio.Writer) error {
		write, end, err := format.start(t, part)
		if err != nil {
			return err
		}
		for encoded, ok := input.NextValue(); ok; encoded, ok = input.NextValue() {
			noteEmit(t)
			pair := decode(t, pairs, encoded)
			if err := write(pair.Key, pair.Value); err != nil {
				return err
			}
		}
		return end()
	}
	_, err = d.run(&step)
	return err
}

// folderPaths makes the paths of a map's pairs, and checks each when it first appears.
type folderPaths[K, V any] struct {
	folders []Folder[K, V]
	columns []string
	path    []byte
	seed    maphash.Seed
	seen    map[uint64]struct{} // the hashes of paths
}

func newFolderPaths[K, V any](folders []Folder[K, V], columns []string) *folderPaths[K, V] {
	return &folderPaths[K, V]{folders: folders, columns: columns, seed: maphash.MakeSeed(), seen: map[uint64]struct{}{}}
}

// of returns bytes that are valid until the next call.
func (p *folderPaths[K, V]) of(key K, value V) ([]byte, error) {
	p.path = p.path[:0]
	for i, folder := range p.folders {
		p.path = append(hive.AppendValue(append(append(p.path, p.columns[i]...), '='), folder.Value(key, value)), '/')
	}
	path := p.path[:len(p.path)-1]
	hash := maphash.Bytes(p.seed, path)
	if _, seen := p.seen[hash]; seen {
		return path, nil
	} else if len(p.seen) == wire.MaxPartitions {
		return nil, wire.ErrTooManyPartitions
	}
	p.seen[hash] = struct{}{}
	return path, checkFolderPath(path)
}

func checkFolderPath(path []byte) error {
	for name := range bytes.SplitSeq(path, []byte("/")) {
		if len(name) > wire.MaxNameBytes {
			return BadInput("the folder %.60q... would have a name of %d bytes, and a name has at most %d", name, len(name), wire.MaxNameBytes)
		} else if !utf8.Valid(name) {
			return BadInput("the folder %.60q would have a name that is not UTF-8", name)
		}
	}
	if len(path) > wire.MaxFolderBytes {
		return BadInput("the folders %.60q... would have %d bytes in their names together, and may have %d", path, len(path), wire.MaxFolderBytes)
	}
	return nil
}

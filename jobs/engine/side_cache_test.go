package engine

import (
	"io"
	"os"
	"reflect"
	"slices"
	"testing"

	"mrw/jobs/internal/records"
	"mrw/store"
	"mrw/wire"
)

func TestSmallSideFilesAreReadOnceWithinTheBound(t *testing.T) {
	const heap = sideCacheShare * 2 * maxCachedSideFile
	disk := new(remoteDisk)
	task := taskOn(t.Context(), disk)
	task.process.Heap, task.Job.Scratch = heap, wire.SchemeFile.Path(t.TempDir())
	for i, c := range []struct {
		size int
		kept bool
	}{{maxCachedSideFile + 1, false}, {maxCachedSideFile, true}, {maxCachedSideFile, false}, {10, true}} {
		path, content := task.Job.Scratch.Join(string(rune('a'+i))), make([]byte, c.size)
		content[c.size-1] = byte(1 + i)
		if err := os.WriteFile(path.Name(), content, 0o600); err != nil {
			t.Fatal(err)
		}
		for round := range 2 {
			var got []byte
			before := disk.requests
			err := task.ReadSideInput(Source{Paths: []wire.Path{path}}, true, func(*Task) ReadPiece {
				return func(in records.Input) (err error) {
					got, err = io.ReadAll(io.NewSectionReader(in.Data, 0, in.Length))
					return err
				}
			})
			if fromMemory := disk.requests == before; err != nil || string(got) != string(content) || fromMemory != (c.kept && round > 0) {
				t.Errorf("file %d, round %d: %d bytes and %v, after %d requests", i, round, len(got), err, disk.requests-before)
			}
		}
	}
}

// timesCollected collects a source three times, and overwrites each result.
func timesCollected[R any](t *testing.T, task *Task, source Source, records ...R) (times int) {
	t.Helper()
	for range 3 {
		got, err := CollectOnce(task, "pairs", source, func() ([]R, error) {
			times++
			return slices.Grow(slices.Clone(records), 10), nil
		})
		if err != nil || !reflect.DeepEqual(got, records) || cap(got) != len(got) {
			t.Errorf("got %.40v with a capacity of %d, and %v", got, cap(got), err)
		}
		clear(got)
	}
	return times
}

func TestOnlySmallDatasetsOfPlainRecordsAreCollectedOnce(t *testing.T) {
	type pair[V any] struct {
		key   string
		value [1]V
	}
	task, file := taskOn(t.Context(), store.Disk{}), randomText(t, "part", 10, 1).Pieces[0].File
	source := Source{Paths: []wire.Path{file}}
	if times := timesCollected(t, task, source, "text"); times != 3 {
		t.Errorf("a file that is no dataset was collected %d times", times)
	}
	task.Job.Scratch = file.Dir()
	got := []int{
		timesCollected(t, task, source, pair[int]{"a", [1]int{1}}),
		timesCollected(t, task, source, pair[[]int]{"a", [1][]int{{1}}}),
		timesCollected(t, task, source, make([]int64, task.process.Heap/sideCacheShare/8)...),
		timesCollected(t, task, Source{Rows: 1, RowBytes: 1}, 7),
	}
	if want := []int{1, 3, 3, 3}; !slices.Equal(got, want) {
		t.Errorf("plain records, slices, many records and rows were collected %v times, want %v", got, want)
	}
}

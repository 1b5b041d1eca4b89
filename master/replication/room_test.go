package replication

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"mrw/master/namespace"
	"mrw/wire"
)

func (w *testCluster) makeRoom() {
	if ids := w.m.TrashToPurge(100); ids != nil {
		w.apply(namespace.Operation{Purge: ids})
	}
	w.deliver()
}

func (w *testCluster) trash(names ...string) {
	for _, name := range names {
		w.apply(namespace.Operation{Remove: name, Removal: &wire.Removal{}})
	}
}

func (w *testCluster) requireTrash(want string) {
	w.Helper()
	var paths []string
	for item := range w.ns.Trash().After(0) {
		paths = append(paths, item.Path)
	}
	if got := strings.Join(paths, " "); got != want {
		w.Errorf("the trash has %q, want %q", got, want)
	}
}

func (w *testCluster) limit(capacity int64, workers ...*fakeWorker) {
	for _, f := range workers {
		f.capacity = capacity
		w.join(f)
	}
}

// place tries again for as long as a writer would.
func (w *testCluster) place(file wire.File) ([]wire.Replica, error) {
	w.Helper()
	for range 3 * maxDeletionTicks {
		if pipeline, err := w.m.Place(wire.PlaceRequest{Block: file.Block(0), Copies: file.Replicas}); !errors.Is(err, ErrMakingRoom) {
			return pipeline, err
		}
		w.run(delay / 10)
	}
	w.Fatal("the writer waits for ever")
	return nil, nil
}

func TestWriteTakesOnlyTheRoomThatItNeedsFromTheOldestItems(t *testing.T) {
	w := newTestCluster(t, 1, 3)
	w.limit(5, w.workers...)
	w.putMany(4, 3, "")
	w.trash("/2", "/0", "/1")
	w.run(2 * delay)
	for i, left := range []string{"/2 /0 /1", "/0 /1", "/1", ""} { // none of these uploads ends, so each keeps its room
		if pipeline, err := w.place(w.begin(fmt.Sprint("/new", i), 3)); len(pipeline) != 3 {
			t.Fatalf("write %d goes to %d workers: %v", i, len(pipeline), err)
		}
		w.requireTrash(left)
	}
}

func TestItemsThatWouldMakeNoRoomAreKept(t *testing.T) {
	w := newTestCluster(t, 1, 2)
	w.limit(2, w.workers[0])
	w.put("/elsewhere", 1, "w1")
	w.putMany(2, 1, "w0")
	w.trash("/elsewhere")
	if pipeline, err := w.place(w.begin("/a", 2)); len(pipeline) != 1 {
		t.Errorf("the block goes to %d workers: %v", len(pipeline), err)
	}
	w.trash("/1")
	if pipeline, err := w.place(w.begin("/b", 2)); len(pipeline) != 2 {
		t.Errorf("the block goes to %d workers: %v", len(pipeline), err)
	}
	w.requireTrash("/elsewhere")
}

func TestRoomThatIsDividedAmongDisksIsNotEnough(t *testing.T) {
	w := newTestCluster(t, 1, 1)
	w.put("/removed", 1, "")
	w.trash("/removed")
	w.m.Report(w.now, "w0", wire.BlockReport{Space: wire.Space{Used: 1, Free: 30, Disks: 2}})
	block := wire.Block{ID: w.begin("/new", 1).Block(0).ID, Length: 20}
	if _, err := w.m.Place(wire.PlaceRequest{Block: block, Copies: 1}); !errors.Is(err, ErrMakingRoom) {
		t.Errorf("got %v", err)
	}
	w.makeRoom()
	w.requireTrash("")
}

func TestWriterDoesNotWaitForAWorkerThatDeletesNothing(t *testing.T) {
	w := newTestCluster(t, 1, 1)
	w.limit(1, w.workers[0])
	w.put("/a", 1, "")
	w.apply(namespace.Operation{Remove: "/a"})
	w.workers[0].inbox = nil
	if _, err := w.place(w.begin("/b", 1)); !errors.Is(err, wire.ErrFull) {
		t.Errorf("got %v", err)
	}
}

func TestTrashGivesWayToRepairToADrainAndToJobs(t *testing.T) {
	for name, need := range map[string]func(*testCluster){
		"repair": func(w *testCluster) { w.apply(namespace.Operation{SetReplicas: setReplicas("/kept", 2)}) },
		"a task": func(w *testCluster) { w.m.AskForMoreScratchRoom("w1") },
		"drain": func(w *testCluster) {
			if unsafe, err := w.m.Drain("w0"); unsafe != 1 || err != nil {
				t.Errorf("the drain has %d blocks to go: %v", unsafe, err)
			}
		},
	} {
		w := newTestCluster(t, 1, 2)
		w.limit(1, w.workers[1])
		w.put("/kept", 1, "w0")
		w.put("/removed", 1, "w1")
		w.trash("/removed")
		w.run(delay)
		w.requireTrash("/removed")
		need(w)
		w.run(delay)
		if w.requireTrash(""); (name == "repair" || name == "drain") && !w.workers[1].blocks[w.files["/kept"].Block(0).ID] {
			t.Errorf("%s: the block was not copied", name)
		}
	}
}

func TestTrashIsRepairedButCountsApart(t *testing.T) {
	w := newTestCluster(t, 1, 3)
	holders := w.put("/two", 2, "w0")
	w.put("/one", 1, "w0")
	w.trash("/one", "/two")
	w.destroy(holders[0])
	w.run(2 * delay)
	if health := w.m.Health(); health != (wire.StoreHealth{TrashBytes: 2}) || len(w.goodCopies(w.files["/two"].Block(0).ID)) != 2 {
		t.Errorf("%+v, with the replicas %v", health, w.m.Locate(w.files["/two"].Block(0).ID))
	}
}

func TestFullStoreTellsALimitFromADisk(t *testing.T) {
	limited, full := &node{space: wire.Space{Limited: true}}, &node{}
	for _, nodes := range [][]*node{{limited}, {full}, {limited, full}} {
		text := errNoRoom(nodes).Error()
		if strings.Contains(text, "--disk") != slices.Contains(nodes, limited) || strings.Contains(text, "full") != slices.Contains(nodes, full) {
			t.Error(text)
		}
	}
}

package replication

import (
	"fmt"
	"slices"
	"testing"

	"mrw/master/namespace"
	"mrw/wire"
)

func (w *testCluster) putMany(count, replicas int, writer wire.WorkerID) {
	for i := range count {
		w.put(fmt.Sprint("/", i), replicas, writer)
	}
}

func TestHalfAReportCountsForNothing(t *testing.T) {
	const files = 20
	w := newTestCluster(t, 1, 2)
	w.putMany(files, 1, "w0")
	returning := w.workers[0]
	w.workers[1].blocks = map[wire.BlockID]bool{w.files["/0"].Block(0).ID: true}
	w.leave(returning)
	w.join(w.workers[1])
	w.run(2 * delay)
	yields := 0
	w.meanwhile = func() {
		yields++
		w.tick()
		if health := w.m.Health(); health.Missing != files-1 || len(w.workers[1].inbox) > 0 || w.m.Disks()[0].Blocks > 0 {
			t.Fatalf("during the report: %+v, and the orders %+v", health, w.workers[1].inbox)
		}
	}
	w.join(returning)
	w.meanwhile = nil
	if health := w.m.Health(); yields < files || health.Missing > 0 {
		t.Errorf("after %d yields: %+v", yields, health)
	}
}

func TestALaterReportOvertakesOneThatIsBeingRead(t *testing.T) {
	w := newTestCluster(t, 1, 1)
	w.putMany(5, 1, "")
	f := w.workers[0]
	w.meanwhile = func() {
		if len(f.blocks) == 5 {
			delete(f.blocks, w.files["/4"].Block(0).ID)
			w.join(f)
		}
	}
	w.join(f)
	w.tick()
	if health := w.m.Health(); health.Missing != 1 || w.m.blocks.tree.Len() != 4 {
		t.Errorf("%+v, with replicas of %d files", health, w.m.blocks.tree.Len())
	}
}

func TestAWorkerThatRejoinsDuringTheCountIsNotDrained(t *testing.T) {
	w := newTestCluster(t, 1, 3)
	w.putMany(5, 3, "")
	if unsafe, err := w.m.Drain("w0"); unsafe != 0 || err != nil {
		t.Fatalf("with a replica on every other worker: %d, %v", unsafe, err)
	}
	w.meanwhile = func() { w.join(w.workers[0]) }
	if unsafe, err := w.m.Drain("w0"); unsafe == 0 || err != nil {
		t.Errorf("got %d, %v", unsafe, err)
	}
}

func TestTheNewestForeignFilesReleaseAll(t *testing.T) {
	w := newTestCluster(t, 1, 1)
	f, open := w.workers[0], w.begin("/open", 1)
	f.blocks[open.Block(0).ID] = true
	w.ns = namespace.Restore(w.ns.Image().ForBackup().Header)
	for serial := range uint64(100) {
		f.blocks[wire.BlockID{File: wire.FileID{Epoch: wire.Epoch(serial % 2), Serial: 2 + serial}}] = true
	}
	w.restart(1)
	w.join(f)
	files, blocks := w.m.Foreign()
	if !slices.Equal(files, []wire.FileID{open.ID, {Epoch: 0, Serial: 100}, {Epoch: 1, Serial: 101}}) || blocks != 101 {
		t.Fatalf("%d blocks of %v", blocks, files)
	}
	w.apply(namespace.Operation{ReleaseForeign: files})
	w.m.RecheckForeign()
	for range 2 {
		w.run(delay)
	}
	if len(f.blocks) > 0 || w.m.NamespaceMayBeStale() {
		t.Errorf("%d blocks are left", len(f.blocks))
	}
}

func TestBlocksOfAConcatenatedFileAreRepairedTrimmedAndCollected(t *testing.T) {
	w := newTestCluster(t, 1, 5)
	concat := namespace.Concat{ConcatRequest: wire.ConcatRequest{UploadRequest: wire.UploadRequest{Name: "/all"}, BlockSize: wire.DefaultBlockSize, Replicas: 2}}
	for i := range 3 {
		w.put(fmt.Sprint("/", i), 1+i, "")
		concat.Sources = append(concat.Sources, wire.ConcatSource{Name: fmt.Sprint("/", i), Size: 1})
	}
	expect := func(when string, replicas int) {
		t.Helper()
		w.run(2 * delay)
		for name, source := range w.files {
			if got := len(w.goodCopies(source.Block(0).ID)); got != replicas {
				t.Errorf("%s, the block of %s has %d replicas", when, name, got)
			}
		}
	}
	w.apply(namespace.Operation{Concat: &concat})
	expect("at first", 2)
	if health := w.m.Health(); health != (wire.StoreHealth{Files: 1, Bytes: 3, Blocks: 3}) {
		t.Errorf("%+v", health)
	}
	w.destroy(w.goodCopies(w.files["/1"].Block(0).ID)[0])
	expect("after a loss", 2)
	w.apply(namespace.Operation{SetReplicas: setReplicas("/all", 4)})
	expect("after setrep", 4)
	w.apply(namespace.Operation{Remove: "/all"})
	expect("after its removal", 0)
}

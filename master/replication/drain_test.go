package replication

import (
	"slices"
	"testing"

	"mrw/wire"
)

func TestBlocksOfAWorkerInMaintenanceAreCopiedOnlyOnceItEnds(t *testing.T) {
	for _, failover := range []bool{false, true} {
		w := newTestCluster(t, 1, 5)
		w.putMany(10, 3, "w0")
		w.put("/sole", 1, "w0")
		out := w.workers[0]
		w.m.SetMaintenance(out.Worker, true)
		if sole := w.m.SoleReplicas(out.Worker); sole != 1 || slices.Contains(w.put("/new", 3, "w0"), out) {
			t.Errorf("it has %d sole replicas, and %d blocks", sole, len(out.blocks))
		}
		if w.leave(out); failover {
			w.restart(1)
			w.m.SetMaintenance(out.Worker, true)
			for _, f := range w.workers[1:] {
				w.join(f)
			}
		}
		w.run(5 * delay)
		if sole := w.m.Locate(w.files["/sole"].Block(0).ID); len(w.copies) > 0 || !sole.Away {
			t.Errorf("failover %v: %d copies, and readers are told %+v", failover, len(w.copies), sole)
		}
		w.m.SetMaintenance(out.Worker, false)
		w.run(delay)
		if sole := w.m.Locate(w.files["/sole"].Block(0).ID); len(w.copies) != 10 || sole.Away {
			t.Errorf("failover %v, afterwards: %d copies, and readers are told %+v", failover, len(w.copies), sole)
		}
	}
}

func TestMaintenanceDoesNotHoldBackABlockThatLosesAnotherReplica(t *testing.T) {
	w := newTestCluster(t, 1, 5)
	holders := w.put("/a", 3, "")
	w.put("/b", 2, holders[0].Worker)
	w.m.SetMaintenance(holders[0].Worker, true)
	w.leave(holders[0])
	if w.run(2 * delay); len(w.copies) > 0 {
		t.Fatalf("%d copies", len(w.copies))
	}
	w.destroy(holders[1])
	if w.tick(); !slices.Contains(w.copies, w.files["/a"].Block(0).ID) {
		t.Error("the last live replica is not being copied")
	}
}

func TestMissingBlockNamesTheWorkersThatHadIt(t *testing.T) {
	w := newTestCluster(t, 1, 4)
	holders := w.put("/a", 2, "")
	w.putMany(20, 3, "")
	requireAbsent := func(when string, want ...wire.WorkerID) {
		t.Helper()
		if got := w.m.Locate(w.files["/a"].Block(0).ID).Absent; !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: %v, want %v", when, got, want)
		}
	}
	w.leave(holders[0])
	requireAbsent("while it can be read")
	w.leave(holders[1])
	requireAbsent("while they are away", holders[0].Worker, holders[1].Worker)
	w.run(2 * delay)
	w.add(0, 4)
	w.run(delay)
	w.add(1, 5)
	w.run(delay)
	requireAbsent("once they are lost", holders[0].Worker, holders[1].Worker)
	if kept := w.m.nodes[holders[0].Worker].lastHeld; len(kept) != 1 {
		t.Errorf("%d lost replicas are remembered, and all but one have been replaced", len(kept))
	}
	w.m.Forget(holders[0].Worker)
	requireAbsent("once one is forgotten", holders[1].Worker)
}

func TestDrainEndsWhileAWorkerInMaintenanceHasNotReported(t *testing.T) {
	w := newTestCluster(t, 1, 5)
	w.putMany(20, 3, "w1")
	w.restart(1)
	w.m.SetMaintenance("w0", true)
	for _, f := range w.workers[1:] {
		w.join(f)
	}
	before, _ := w.m.Drain("w1")
	w.run(2 * delay)
	if after, err := w.m.Drain("w1"); before != 20 || after != 0 || err != nil {
		t.Errorf("%d blocks to go, and then %d: %v", before, after, err)
	}
}

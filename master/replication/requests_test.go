package replication

import "testing"

func TestCancelDrainMakesAWorkerWritableAgain(t *testing.T) {
	w := newTestCluster(t, 1, 2)
	if _, err := w.m.Drain("w0"); err != nil || w.m.nodes["w0"].writable() {
		t.Fatalf("the drain has not begun: %v", err)
	}
	w.m.CancelDrain("unknown")
	if w.m.CancelDrain("w0"); !w.m.nodes["w0"].writable() {
		t.Error("the worker still takes no blocks")
	}
}

func TestScratchRoomIsAskedForOnlyWhereItIsLackingAndTheTrashMayGiveIt(t *testing.T) {
	w := newTestCluster(t, 1, 1)
	w.put("/removed", 1, "w0")
	space := &w.m.nodes["w0"].space
	if space.Free = 0; w.m.AskForScratchRoom() {
		t.Error("room is asked for, and the trash is empty")
	}
	w.trash("/removed")
	if space.Free = scratchRoom; w.m.AskForScratchRoom() {
		t.Error("room is asked for, and the worker has enough")
	}
	if space.Free = scratchRoom - 1; !w.m.AskForScratchRoom() {
		t.Error("no room is asked for")
	}
}

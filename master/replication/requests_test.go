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

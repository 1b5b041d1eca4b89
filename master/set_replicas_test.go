package master

import (
	"fmt"
	"runtime"
	"testing"

	"mrw/master/namespace"
	"mrw/wire"
	"mrw/wire/rpc"
)

func TestSetReplicasChangesAFileThatMovesToAFinishedPage(t *testing.T) {
	c := startCluster(t)
	must(rpc.MakeFolders.Call(t.Context(), c.client, "/data"))
	const count = 8 * pageSize // the second half is in numbered folders, which sort before the first half's
	c.fill(count, []*fakeWorker{{}, {}})
	last, moved := fmt.Sprintf("/data/flat/part-%07d", count/2-1), "/data/0-moved"
	first := fmt.Sprintf("/data/10/part-%07d", 10_000)
	state := c.master.state
	replicasOf := func(name string) int { return must(state.ns.Stat(name)).File.Replicas }

	// moveBetweenPages reports whether it has found the first page done and the last not.
	moveBetweenPages := func(replicas int) (hit, over bool) {
		state.mu.Lock()
		defer state.mu.Unlock()
		over = replicasOf(last) == replicas
		if hit = replicasOf(first) == replicas && !over; hit {
			if err := state.ns.Apply(namespace.Operation{Rename: []wire.Rename{{From: last, To: moved}}}).Err; err != nil {
				t.Error(err)
			}
		}
		return hit, over
	}
	for try := range 100 {
		replicas, done := 2+try%2, make(chan error, 1)
		go func() {
			done <- errorOf(rpc.SetReplicas.Call(t.Context(), c.client, wire.ReplicasRequest{Name: "/data", Replicas: replicas}))
		}()
		var hit, over bool
		for ; !hit && !over && len(done) == 0; runtime.Gosched() {
			hit, over = moveBetweenPages(replicas)
		}
		if err := <-done; err != nil {
			t.Fatal(err)
		} else if hit {
			if got := must(rpc.StatFile.Call(t.Context(), c.client, wire.StatQuery{Name: moved})).File.Replicas; got != replicas {
				t.Errorf("the moved file has %d replicas, want %d", got, replicas)
			}
			return
		}
	}
	t.Fatal("no move came between two pages")
}

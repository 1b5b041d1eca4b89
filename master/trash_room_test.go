package master

import (
	"context"
	"io"
	"testing"
	"time"

	"mrw/internal/wait"
	"mrw/wire"
	"mrw/wire/rpc"
)

func TestAJobTakesTheTrashsSpaceOnlyOnceItHasFilledADisk(t *testing.T) {
	t.Parallel()
	c := startClusterWith(t, Config{RepairDelay: time.Millisecond, KeepTrash: time.Hour})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	w := c.newWorker("nearly-full")
	must(rpc.MakeFolders.Call(ctx, c.client, "/data"))
	c.fill(4, []*fakeWorker{{}, w}) // it has a block in each of two folders
	c.connect(w, nil)
	remove := func(name string) {
		must(rpc.RemoveFiles.Call(ctx, c.client, wire.RemoveRequest{Name: name, Removal: &wire.Removal{}}))
	}
	inTrash := func() int { return len(must(rpc.ListTrash.Call(ctx, c.client, 0))) }

	must(rpc.SubmitJob.Call(ctx, c.client, wire.Job{ID: "job-large", Name: "test"}))
	var launched *wire.Assignment
	for launched == nil {
		launched = must(wire.Receive[wire.Command](w.control)).Launch
	}
	go func() { _, _ = io.Copy(io.Discard, w.control) }()
	remove("/data/flat")
	for _, report := range []wire.Report{
		{Block: &wire.BlockReport{Space: wire.Space{Free: 300 << 20}}},
		{Outcome: &wire.Outcome{Attempt: launched.Attempt, Failure: &wire.Failure{Blame: wire.BlameWorker, NoRoom: true}}},
	} {
		if err := wire.Send(w.control, report); err != nil {
			t.Fatal(err)
		}
	}
	for inTrash() > 0 {
		_ = wait.Sleep(ctx, 10*time.Millisecond) // the next call fails if the time is up
	}

	remove("/data/0")
	must(rpc.SubmitJob.Call(ctx, c.client, wire.Job{ID: "job-small", Name: "test"}))
	if inTrash() != 1 {
		t.Error("a job that has written nothing has emptied the trash")
	}
}

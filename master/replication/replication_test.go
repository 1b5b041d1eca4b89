package replication

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"mrw/master/namespace"
	"mrw/wire"
)

const delay = 10 * time.Second

// testCluster is a set of workers that carry out the map's commands, each after any delay.
type testCluster struct {
	*testing.T
	random  *rand.Rand
	now     time.Time
	ns      *namespace.Namespace
	m       *Map
	workers []*fakeWorker
	files   map[string]wire.File
	copies  []wire.BlockID // in the order in which they were asked for

	balancing bool
	meanwhile func() // runs whenever the map yields, except within itself
}

type fakeWorker struct {
	wire.Node
	up       bool
	free     int64
	capacity int64                 // if it is set, free follows from it
	blocks   map[wire.BlockID]bool // false if corrupt
	inbox    []wire.BlockCommand
}

func newTestCluster(t *testing.T, seed uint64, workers int) *testCluster {
	t.Helper()
	w := &testCluster{T: t, random: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(0, 0), ns: namespace.New(), files: map[string]wire.File{}}
	w.restart(seed)
	for i := range workers {
		w.add(i%2, i)
	}
	return w
}

// restart gives the cluster a new leader, whose map yields as often as it can.
func (w *testCluster) restart(seed uint64) {
	w.m = New(w.ns, w.now, delay, seed, func(work func()) {
		work()
		if meanwhile := w.meanwhile; meanwhile != nil {
			w.meanwhile = nil
			w.deliver()
			meanwhile()
			w.meanwhile = meanwhile
		}
	})
	w.m.stepsPerYield = 1
}

// add has an empty worker join.
func (w *testCluster) add(rack, machine int) *fakeWorker {
	name := fmt.Sprint("w", len(w.workers))
	node := wire.Node{Worker: wire.WorkerID(name), Name: name, Rack: wire.Rack(fmt.Sprint("r", rack)), Address: wire.Address(fmt.Sprintf("m%d:%d", machine, len(w.workers)))}
	f := &fakeWorker{Node: node, free: 1 << 40, blocks: map[wire.BlockID]bool{}}
	w.workers = append(w.workers, f)
	w.join(f)
	return f
}

// destroy takes a worker away for good, with its disk.
func (w *testCluster) destroy(f *fakeWorker) {
	w.leave(f)
	clear(f.blocks)
}

func (w *testCluster) worker(id wire.WorkerID) *fakeWorker {
	return w.workers[slices.IndexFunc(w.workers, func(f *fakeWorker) bool { return f.Worker == id })]
}

func (f *fakeWorker) space() wire.Space {
	if f.capacity > 0 {
		f.free = f.capacity - int64(len(f.blocks))
	}
	return wire.Space{Used: int64(len(f.blocks)), Free: f.free}
}

func (w *testCluster) join(f *fakeWorker) {
	report := wire.Registration{Node: f.Node, Space: f.space()}
	for id, good := range f.blocks {
		report.Blocks = append(report.Blocks, wire.Block{ID: id, Length: 1})
		if !good {
			report.Corrupt = append(report.Corrupt, id)
		}
	}
	f.up, f.inbox = false, nil
	if _, joined := w.m.Join(w.now, report); joined {
		f.up = true
	}
	w.deliver()
}

func (w *testCluster) leave(f *fakeWorker) {
	f.up, f.inbox = false, nil
	w.m.Leave(w.now, f.Worker)
}

func (w *testCluster) report(f *fakeWorker, report wire.BlockReport) {
	report.Space = f.space()
	w.m.Report(w.now, f.Worker, report)
}

func (w *testCluster) deliver() {
	for _, order := range w.m.TakeOrders() {
		f := w.worker(order.To)
		f.inbox = append(f.inbox, order.Command)
		if !f.up {
			w.Fatalf("an order for %s, which is away", f.Name)
		} else if order.Command.Copy != nil {
			w.copies = append(w.copies, order.Command.Copy.Block.ID)
		}
	}
}

func (w *testCluster) apply(op namespace.Operation) namespace.Result {
	result := w.ns.Apply(op)
	w.m.Recheck(result.Touched...)
	w.deliver()
	return result
}

func setReplicas(name string, replicas int) *namespace.SetReplicas {
	return &namespace.SetReplicas{ReplicasRequest: wire.ReplicasRequest{Name: name, Replicas: replicas}}
}

// begin opens the upload of a file of one block.
func (w *testCluster) begin(name string, replicas int) wire.File {
	return wire.File{ID: w.apply(namespace.Operation{Begin: &wire.UploadRequest{Name: name}}).Begun, Size: 1, BlockSize: wire.MinBlockSize, Replicas: replicas}
}

// write returns nil if there is nowhere to write to.
func (w *testCluster) write(file wire.File, writer wire.WorkerID) (holders []*fakeWorker) {
	pipeline, _ := w.m.Place(wire.PlaceRequest{Block: file.Block(0), Copies: file.Replicas, Writer: writer})
	for _, replica := range pipeline[:min(file.Replicas, len(pipeline))] {
		f := w.worker(replica.Worker)
		f.blocks[file.Block(0).ID], holders = true, append(holders, f)
		w.report(f, wire.BlockReport{Stored: new(file.Block(0))})
		w.deliver()
	}
	return holders
}

func (w *testCluster) put(name string, replicas int, writer wire.WorkerID) []*fakeWorker {
	file := w.begin(name, replicas)
	holders := w.write(file, writer)
	if holders == nil {
		w.apply(namespace.Operation{Abandon: &file.ID})
		return nil
	}
	w.files[name] = file
	w.apply(namespace.Operation{Commit: &namespace.Commit{Name: name, File: file}})
	return holders
}

func (w *testCluster) goodCopies(id wire.BlockID) (holders []*fakeWorker) {
	return slices.DeleteFunc(slices.Clone(w.workers), func(f *fakeWorker) bool { return !f.blocks[id] })
}

func (w *testCluster) runOneCommand(f *fakeWorker) {
	if len(f.inbox) == 0 {
		return
	}
	command := f.inbox[0]
	f.inbox = f.inbox[1:]
	switch {
	case command.Delete != nil:
		if state, _ := w.ns.BlockState(*command.Delete); state != namespace.Garbage && slices.Equal(w.goodCopies(*command.Delete), []*fakeWorker{f}) {
			w.Fatalf("%s is told to delete the last good copy of %v", f.Name, *command.Delete)
		}
		delete(f.blocks, *command.Delete)
		f.free++
		w.report(f, wire.BlockReport{Gone: command.Delete})
	case command.Copy != nil:
		id := command.Copy.Block.ID
		if slices.ContainsFunc(command.Copy.Sources, func(r wire.Replica) bool { return w.worker(r.Worker).up && w.worker(r.Worker).blocks[id] }) {
			f.blocks[id] = true
			w.report(f, wire.BlockReport{Stored: &command.Copy.Block})
		} else {
			w.report(f, wire.BlockReport{CopyFailed: &id, Unrecoverable: len(w.goodCopies(id)) == 0})
		}
	}
	w.deliver()
}

func (w *testCluster) tick() {
	w.now = w.now.Add(time.Second)
	if w.m.Tick(w.now); w.balancing {
		w.m.Balance(w.now)
	}
	w.makeRoom()
}

func (w *testCluster) run(duration time.Duration) {
	for range duration / time.Second {
		w.tick()
		for range 50 {
			for _, f := range w.workers {
				w.runOneCommand(f)
			}
		}
	}
}

func racksOf(holders []*fakeWorker) (racks []wire.Rack) {
	for _, f := range holders {
		racks = append(racks, f.Rack)
	}
	return racks
}

func TestAnyHistoryLosesNothingAndHeals(t *testing.T) {
	for seed := range uint64(300) {
		w := newTestCluster(t, seed, 6)
		w.balancing = seed%3 > 0
		var ticking bool
		act := func() {
			f, name := w.workers[w.random.IntN(6)], fmt.Sprint("/", w.random.IntN(12))
			file, exists := w.files[name]
			switch action := w.random.IntN(40); {
			case action < 4 && !exists:
				w.put(name, 1+w.random.IntN(3), "")
			case action == 4:
				delete(w.files, name)
				w.apply(namespace.Operation{Remove: name})
			case action == 11:
				w.m.SetMaintenance(f.Worker, w.random.IntN(2) == 0)
			case action == 5 && exists:
				file.Replicas = 1 + w.random.IntN(4)
				w.files[name] = file
				w.apply(namespace.Operation{SetReplicas: setReplicas(name, file.Replicas)})
			case action == 6 && exists && f.up && f.blocks[file.Block(0).ID] && len(w.goodCopies(file.Block(0).ID)) > 1 &&
				!slices.ContainsFunc(w.workers, func(f *fakeWorker) bool { return len(f.inbox) > 0 }):
				f.blocks[file.Block(0).ID] = false
				w.report(f, wire.BlockReport{Corrupt: new(file.Block(0).ID)})
			case action == 7 && f.up:
				w.leave(f)
			case action == 8 || action == 9:
				w.join(f)
			case action == 10 && w.random.IntN(4) == 0 && w.meanwhile != nil:
				for _, f := range w.workers {
					w.leave(f)
				}
				w.restart(seed)
			case action < 20 && !ticking:
				ticking = true
				w.tick()
				ticking = false
			default:
				w.runOneCommand(f)
			}
			w.deliver()
		}
		w.meanwhile = func() {
			if seed%2 == 1 && w.random.IntN(4) == 0 {
				act()
			}
		}
		for range 400 {
			act()
		}
		w.meanwhile = nil

		replicas := 0
		for _, f := range w.workers {
			w.m.SetMaintenance(f.Worker, false)
			w.join(f)
		}
		w.run(3 * delay)
		for name, file := range w.files {
			racks := racksOf(w.goodCopies(file.Block(0).ID))
			replicas += len(racks)
			if len(racks) != file.Replicas || len(racks) > 1 && len(slices.Compact(slices.Clone(racks))) == 1 {
				t.Fatalf("seed %d: %s wants %d replicas, and has them in racks %v", seed, name, file.Replicas, racks)
			}
		}
		for _, f := range w.workers {
			replicas -= len(f.blocks)
		}
		if replicas != 0 {
			t.Fatalf("seed %d: %d replicas were not collected", seed, -replicas)
		}
		for _, n := range w.m.nodeList {
			if n.room.expectedBytes != 0 || n.room.deleting != 0 || len(w.m.balancer.incoming)+len(w.m.balancer.outgoing) > 0 {
				t.Fatalf("seed %d: at rest, %s has %+v, and the balancer %+v", seed, n.Name, n.room, w.m.balancer)
			}
		}
	}
}

func TestPlacement(t *testing.T) {
	w := newTestCluster(t, 1, 6)
	full := w.workers[1]
	full.free = 0
	w.join(full)
	for i := range 50 {
		holders := w.put(fmt.Sprint("/", i), 3, "w0")
		if holders[0].Name != "w0" || !slices.Equal(racksOf(holders), []wire.Rack{"r0", "r1", "r1"}) || slices.Contains(holders, full) {
			t.Fatalf("placed on %s, %s and %s", holders[0].Name, holders[1].Name, holders[2].Name)
		}
	}
}

func TestRepairWaitsExceptForLastReplicasAndKeepsToARate(t *testing.T) {
	w := newTestCluster(t, 1, 6)
	for i := range 100 {
		w.put(fmt.Sprint("/", i), 3, "")
	}
	w.destroy(w.workers[0])
	w.run(delay / 2)
	if len(w.copies) > 0 {
		t.Fatal("copying began while the worker could be restarting")
	}
	w.destroy(w.workers[2])
	w.tick()
	if len(w.copies) == 0 || len(w.copies) > 4*copiesPerNode {
		t.Errorf("%d copies at once", len(w.copies))
	}
	for _, id := range w.copies {
		if left := len(w.goodCopies(id)); left != 1 {
			t.Errorf("a block with %d replicas is being copied", left)
		}
	}
}

func TestRestartedMasterWaitsForReports(t *testing.T) {
	for absent := 1; absent <= 2; absent++ {
		w := newTestCluster(t, 1, 6)
		holders := w.put("/kept", 3, "")
		w.restart(1)
		for _, f := range w.workers {
			w.leave(f)
			if !slices.Contains(holders[:absent], f) {
				w.join(f)
			}
		}
		var copies []int
		for _, wait := range []time.Duration{reportGrace - time.Second, delay - reportGrace, 2 * time.Second} {
			w.run(wait)
			copies = append(copies, len(w.copies))
		}
		if lastReplicas := absent - 1; !slices.Equal(copies, []int{0, lastReplicas, absent}) {
			t.Errorf("with %d holders absent, the copies so far were %v", absent, copies)
		}
	}
}

func TestFilesOutliveWorkersThatAreReplacedWithinTheDelay(t *testing.T) {
	for seed := range uint64(50) {
		w := newTestCluster(t, seed, 4)
		for i := range 20 {
			w.put(fmt.Sprint("/", i), 2+i%2, "")
		}
		for i := range 12 {
			w.add(i%2, 4+i)
			w.destroy(w.workers[i])
			w.run(time.Second)
		}
		for name, file := range w.files {
			if len(w.goodCopies(file.Block(0).ID)) < 2 {
				t.Fatalf("seed %d: %s is lost, or about to be", seed, name)
			}
		}
	}
}

func (w *testCluster) corrupt(name string, holders ...*fakeWorker) {
	for _, f := range holders {
		f.blocks[w.files[name].Block(0).ID] = false
		w.join(f)
	}
}

func TestBlockBeyondRepairIsTriedOnce(t *testing.T) {
	w := newTestCluster(t, 1, 4)
	w.corrupt("/a", w.put("/a", 3, "")...)
	w.run(time.Minute)
	if len(w.copies) != 1 || len(w.m.Locate(w.copies[0]).Replicas) != 3 {
		t.Errorf("%d copies were tried", len(w.copies))
	}
}

func TestCorruptReplicaMakesRoomForItsReplacement(t *testing.T) {
	w := newTestCluster(t, 1, 3)
	holders := w.put("/a", 3, "")
	holders[0].free = 0
	w.corrupt("/a", holders[0])
	w.run(delay)
	if len(w.goodCopies(w.files["/a"].Block(0).ID)) != 3 {
		t.Error("it was not replaced")
	}
}

func TestOldNamespaceTrimsNothing(t *testing.T) {
	w := newTestCluster(t, 1, 3)
	holder := w.put("/a", 3, "")[0]
	holder.blocks[wire.BlockID{File: wire.FileID{Epoch: 9, Serial: 9}}] = true
	w.join(holder)
	w.apply(namespace.Operation{SetReplicas: setReplicas("/a", 1)})
	w.run(delay)
	if len(w.goodCopies(w.files["/a"].Block(0).ID)) != 3 || len(holder.blocks) != 2 {
		t.Error("something was deleted")
	}
}

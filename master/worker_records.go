package master

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"mrw/master/scheduler"
	"mrw/wire"
)

// workerRecord is what the log keeps of a worker, as it last joined. It lets a later leader list one that is off.
type workerRecord struct {
	ID          wire.WorkerID `codec:"ID"`
	Name        string        `codec:"Name"`
	Rack        wire.Rack     `codec:"Rack"`
	Slots       int           `codec:"Slots"`
	Memory      int64         `codec:"Memory"`
	Address     wire.Address  `codec:"Address"`
	Version     string        `codec:"Version"`
	Drained     bool          `codec:"Drained,omitempty"`
	Maintenance maintenance   `codec:"Maintenance,omitempty"`
}

// maintenance ends at its time, or when the worker joins as another process. It is zero if there is none.
type maintenance struct {
	Ends time.Time   `codec:"Ends"`
	Boot wire.BootID `codec:"Boot"`
}

func (w workerRecord) inMaintenance() bool { return !w.Maintenance.Ends.IsZero() }

// recordOf and its inverse, node, copy each field. The record does not embed a [wire.Node], because that is not a stored format.
func recordOf(node wire.Node) workerRecord {
	return workerRecord{ID: node.Worker, Name: node.Name, Rack: node.Rack, Slots: node.Slots, Memory: node.Memory, Address: node.Address, Version: node.Build.Version}
}

func (w workerRecord) node() wire.Node {
	return wire.Node{Worker: w.ID, Name: w.Name, Rack: w.Rack, Slots: w.Slots, Memory: w.Memory, Address: w.Address, Build: wire.Build{Version: w.Version}}
}

// workerRecords has every worker that has joined, until it is forgotten.
type workerRecords map[wire.WorkerID]workerRecord

func (r workerRecords) list() []workerRecord {
	return slices.SortedFunc(maps.Values(r), func(a, b workerRecord) int { return cmp.Compare(a.ID, b.ID) })
}

func (s *state) records() workerRecords {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.workers)
}

func (s *state) record(id wire.WorkerID) workerRecord {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.workers[id]
}

// changeRecord logs a worker's record if change alters it, and returns the record. One without an ID is none.
func (r *leadership) changeRecord(id wire.WorkerID, change func(*workerRecord)) (record workerRecord, err error) {
	r.changingRecords.Lock()
	defer r.changingRecords.Unlock()
	before := r.files.record(id)
	record = before
	switch change(&record); {
	case record == before:
		return record, nil
	case record.ID == "":
		_, err = r.append(entry{ForgetWorker: id})()
	default:
		_, err = r.append(entry{Worker: &record})()
	}
	if err == nil {
		r.files.update(func() { r.files.replicas.SetMaintenance(id, record.inMaintenance()) })
	}
	return record, err
}

// remember is called when a worker opens a session. It logs nothing for one that has only been restarted.
func (r *leadership) remember(node wire.Node) error {
	_, err := r.changeRecord(node.Worker, func(w *workerRecord) {
		joined := recordOf(node)
		if w.Maintenance.Boot == node.Boot {
			joined.Maintenance = w.Maintenance
		}
		*w = joined
	})
	return err
}

// announce tells the scheduler of a session. It blocks changes to the records meanwhile, so that the scheduler misses no start or end of maintenance.
func (r *leadership) announce(s *session, registration wire.Registration) {
	r.changingRecords.Lock()
	defer r.changingRecords.Unlock()
	registration.InMaintenance = r.files.record(s.node.Worker).inMaintenance()
	r.loop.post(r.life, request{event: scheduler.WorkerJoined(registration), from: s})
}

func (r *leadership) forget(_ context.Context, id wire.WorkerID) (_ wire.None, refusal error) {
	var name string
	_, err := r.changeRecord(id, func(w *workerRecord) {
		var connected bool
		r.files.update(func() { connected = r.files.sessions[id] != nil })
		if name = w.Name; connected {
			refusal = wire.Errorf(wire.ErrInvalid, "worker %s is connected: stop it or drain it first", w.Name)
		} else {
			*w = workerRecord{}
		}
	})
	if err = cmp.Or(refusal, err); err == nil && name != "" {
		r.files.update(func() { r.files.replicas.Forget(id) })
		r.master.config.Log.Info("worker forgotten", "worker", name)
	}
	return wire.None{}, err
}

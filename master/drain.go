package master

import (
	"cmp"
	"context"
	"slices"
	"time"

	"mrw/internal/wait"
	"mrw/master/scheduler"
	"mrw/wire"
)

func (r *leadership) drain(ctx context.Context, request wire.DrainRequest) (status wire.DrainStatus, err error) {
	id := request.Worker
	worker, err := r.workerStatus(id)
	if status.Attempts = worker.Busy + worker.Drivers; err != nil {
		return status, err
	}
	switch {
	case request.Cancel:
		return status, r.cancelDrain(ctx, id)
	case request.For > 0:
		return r.startMaintenance(ctx, id, request.For)
	case !worker.State.Connected():
		if status.Left = r.files.record(id).Drained; !status.Left {
			err = errWorkerAway
		}
		return status, err
	}
	if _, err := r.changeRecord(id, func(w *workerRecord) { w.Maintenance = maintenance{} }); err != nil {
		return status, err
	}
	r.files.update(func() { status.Blocks, err = r.files.replicas.Drain(id) })
	_, askErr := r.loop.ask(ctx, scheduler.Drain{Worker: id, Cancel: err != nil})
	if err = cmp.Or(err, askErr); err == nil && status.Blocks == 0 && status.Attempts == 0 {
		err = r.decommission(ctx, id)
	}
	return status, err
}

// decommission logs first, so that no later leader takes the worker for lost.
func (r *leadership) decommission(ctx context.Context, id wire.WorkerID) error {
	_, err := r.changeRecord(id, func(w *workerRecord) { w.Drained = true })
	if err == nil {
		_, err = r.loop.ask(ctx, scheduler.Decommission(id))
	}
	return err
}

// cancelDrain also ends maintenance.
func (r *leadership) cancelDrain(ctx context.Context, id wire.WorkerID) error {
	_, err := r.changeRecord(id, func(w *workerRecord) {
		w.Maintenance, w.Drained = maintenance{}, w.Drained && r.loop.session(id) == nil
	})
	r.files.update(func() { r.files.replicas.CancelDrain(id) })
	_, askErr := r.loop.ask(ctx, scheduler.Drain{Worker: id, Cancel: true})
	return cmp.Or(err, askErr)
}

// maintenanceSlack keeps a caller that repeats its request, while the worker's tasks end, from logging each time.
const maintenanceSlack = time.Second

func (r *leadership) startMaintenance(ctx context.Context, id wire.WorkerID, period time.Duration) (status wire.DrainStatus, _ error) {
	record, err := r.changeRecord(id, func(w *workerRecord) {
		if ends := time.Now().Add(period); w.ID != "" && ends.Sub(w.Maintenance.Ends).Abs() > maintenanceSlack {
			w.Maintenance.Ends = ends
		}
		if s := r.loop.session(id); s != nil && w.inMaintenance() {
			w.Maintenance.Boot = s.node.Boot
		}
	})
	if err != nil || record.ID == "" {
		return status, cmp.Or(err, errWorkerAway)
	}
	if _, err := r.loop.ask(ctx, scheduler.Drain{Worker: id}); err != nil {
		return status, err
	}
	worker, err := r.workerStatus(id)
	if status.Attempts = worker.Busy + worker.Drivers; status.Attempts == 0 {
		r.files.update(func() {
			r.files.replicas.CancelDrain(id)
			status.SoleReplicas = r.files.replicas.SoleReplicas(id)
		})
	}
	return status, err
}

func (r *leadership) endMaintenanceOnTime() {
	for wait.Sleep(r.life, time.Second) == nil {
		for id, record := range r.files.records() {
			if record.inMaintenance() && time.Now().After(record.Maintenance.Ends) && r.cancelDrain(r.life, id) == nil {
				r.master.config.Log.Warn("a worker's time in maintenance is up", "worker", record.Name)
			}
		}
	}
}

// workerStatus is the scheduler's, and is zero for a worker that has had no session in this term.
func (r *leadership) workerStatus(id wire.WorkerID) (wire.WorkerStatus, error) {
	return query(r.loop, func(s *scheduler.Scheduler) (wire.WorkerStatus, error) {
		all := s.Workers()
		if i := slices.IndexFunc(all, func(w wire.WorkerStatus) bool { return w.ID == id }); i >= 0 {
			return all[i], nil
		}
		return wire.WorkerStatus{}, nil
	})
}

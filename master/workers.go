package master

import (
	"cmp"
	"context"
	"slices"

	"mrw/master/scheduler"
	"mrw/wire"
)

// workers joins what the scheduler, gossip and the log know. It is the one source of workers' states.
func (r *leadership) workers(context.Context, wire.None) ([]wire.WorkerStatus, error) {
	list, err := queryJob(r.loop, noJob, func(s *scheduler.Scheduler) ([]wire.WorkerStatus, error) { return s.Workers(), nil })
	listed, records := map[wire.WorkerID]bool{}, r.files.records()
	for _, worker := range list {
		listed[worker.ID] = true
	}
	list = slices.DeleteFunc(list, func(w wire.WorkerStatus) bool { return records[w.ID].ID == "" && !w.State.Connected() })
	add := func(node wire.Node, state wire.WorkerState) {
		if !listed[node.Worker] {
			list, listed[node.Worker] = append(list, node.Status(state)), true
		}
	}
	for _, node := range r.master.gossip.Members() {
		if !node.IsMaster() {
			add(node, wire.Joining)
		}
	}
	for _, record := range records.list() {
		add(record.node(), wire.Lost)
	}
	disks := r.files.disks()
	for i, w := range list {
		if list[i] = records[w.ID].amend(w); w.State.Connected() {
			list[i].Troubles = disks[w.ID].Troubles
		}
	}
	slices.SortStableFunc(list, func(a, b wire.WorkerStatus) int {
		return cmp.Or(cmp.Compare(a.Rack, b.Rack), cmp.Compare(a.Name, b.Name))
	})
	return list, err
}

// amend adds what only the log knows to a worker's status.
func (w workerRecord) amend(status wire.WorkerStatus) wire.WorkerStatus {
	switch isIdle := status.Busy+status.Drivers == 0; {
	case w.inMaintenance() && isIdle:
		status.State, status.Until = wire.Maintenance, w.Maintenance.Ends
	case w.Drained && !status.State.Connected():
		status.State = wire.Drained
	}
	return status
}

func (f *files) disks() map[wire.WorkerID]wire.DiskStatus {
	byWorker := map[wire.WorkerID]wire.DiskStatus{}
	f.update(func() {
		for _, disk := range f.replicas.Disks() {
			byWorker[disk.ID] = disk
		}
	})
	return byWorker
}

// disks lists the same workers as workers does, in the same states.
func (r *leadership) disks(ctx context.Context, _ wire.None) (list []wire.DiskStatus, _ error) {
	workers, err := r.workers(ctx, wire.None{})
	reported := r.files.disks()
	for _, w := range workers {
		disk, hasReported := reported[w.ID]
		disk.ID, disk.Name, disk.Rack, disk.State, disk.Troubles, disk.Unreported = w.ID, w.Name, w.Rack, w.State, w.Troubles, !hasReported
		list = append(list, disk)
	}
	return list, err
}

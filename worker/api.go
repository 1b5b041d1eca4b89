package worker

import (
	"context"
	"os"

	"mrw/internal/resources"
	"mrw/wire"
	"mrw/wire/rpc"
)

func (s *session) routes() rpc.Router {
	w, r := s.worker, rpc.Router{}
	rpc.SetSlots.Handle(r, s.setSlots)
	rpc.ReadAttemptFile.Handle(r, w.folders.readAttemptFile)
	rpc.ProbePeers.Handle(r, w.probePeers)
	rpc.MeasureLink.Handle(r, w.measureLink)
	rpc.GetProcessStats.Handle(r, func(context.Context, wire.WorkerID) (wire.ProcessStats, error) {
		stats := resources.ProcessStats()
		stats.Resident = w.processes.memoryOf(os.Getpid())
		return stats, nil
	})
	return r
}

// setSlots changes only what gossip tells. Each assignment says among how many slots the memory is divided.
func (s *session) setSlots(_ context.Context, request wire.SlotsRequest) (wire.None, error) {
	w := s.worker
	if err := w.config.Budget.checkSlots(request.Slots); err != nil {
		return wire.None{}, err
	}
	node := w.Node
	node.Slots = request.Slots
	w.config.Log.Info("slots changed", "slots", node.Slots)
	if err := w.gossip.Update(node); err != nil {
		return wire.None{}, err
	}
	return wire.None{}, w.gossip.Join(s.leader) // which is quicker than its broadcasts, and needs no UDP
}

package master

import (
	"mrw/master/scheduler"
	"mrw/wire"
)

// narrate tells the operator about an event and the facts that it led to.
func (l *loop) narrate(r request, facts []scheduler.Fact) {
	switch event := r.event.(type) {
	case scheduler.WorkerJoined:
		node := event.Node
		l.log.Info("worker joined", "worker", node.Name, "rack", node.Rack, "slots", node.Slots, "address", node.Address)
	case scheduler.WorkerLost:
		l.log.Warn("worker lost", "worker", r.from.node.Name)
	case scheduler.Unfetched:
		l.log.Warn("map outputs unfetched", "attempt", event.Attempt, "count", len(event.Sources), "reason", event.Reason)
	case scheduler.Finished:
		if failure := event.Failure; failure != nil && failure.Blame != wire.BlameNobody {
			l.log.Warn("attempt failed", "attempt", event.Attempt, "worker", r.from.node.Name, "reason", failure.Message)
		}
	}
	for _, fact := range facts {
		if fact.Submitted != nil {
			l.log.Info("job submitted", "job", fact.Job, "name", fact.Submitted.Job.Name)
		} else if fact.Ended != nil {
			l.log.Info("job ended", "job", fact.Job, "state", fact.Ended.State)
		}
	}
}

package master

import (
	"cmp"
	"context"
	"net"
	"slices"
	"time"

	"mrw/master/scheduler"
	"mrw/wire"
)

func (m *Master) serveClient(ctx context.Context, conn net.Conn) {
	mux := wire.ListenerSession(conn)
	defer mux.Close()
	m.router.Serve(ctx, mux)
}

func (m *Master) routes() wire.Router {
	r := wire.Router{}
	forward(r, m.loop, wire.SubmitJob, func(job wire.Job) scheduler.Event { return scheduler.Submit(job) })
	forward(r, m.loop, wire.KillJob, func(id wire.JobID) scheduler.Event { return scheduler.Kill(id) })
	forward(r, m.loop, wire.PlanStep, func(plan wire.PlanRequest) scheduler.Event { return scheduler.Plan(plan) })
	forward(r, m.loop, wire.Print, func(text wire.PrintRequest) scheduler.Event { return scheduler.Print(text) })
	forward(r, m.loop, wire.Publish, func(intent wire.PublishRequest) scheduler.Event { return scheduler.Publish(intent) })
	forward(r, m.loop, wire.ReportUnfetched, func(report wire.UnfetchedReport) scheduler.Event { return scheduler.Unfetched(report) })
	forward(r, m.loop, wire.ReportLostParts, func(report wire.LostPartsReport) scheduler.Event { return scheduler.PartsLost(report) })
	wire.DrainWorker.Handle(r, m.drain)
	wire.GetStatus.Handle(r, m.status)
	wire.ListJobs.Handle(r, m.jobs)
	wire.ListWorkers.Handle(r, m.workers)
	wire.GetStep.Handle(r, m.step)
	wire.GetPublication.Handle(r, m.publication)
	wire.AwaitMapOutputs.Handle(r, m.mapOutputs)
	m.files.route(r)
	return r
}

// forward handles a method whose request is simply an event.
func forward[Request any](r wire.Router, l *loop, method wire.Method[Request, wire.None], event func(Request) scheduler.Event) {
	method.Handle(r, func(ctx context.Context, request Request) (wire.None, error) { return l.ask(ctx, event(request)) })
}

func (m *Master) status(ctx context.Context, asked wire.StatusQuery) (wire.JobStatus, error) {
	ctx, cancel := context.WithTimeout(ctx, asked.Wait)
	defer cancel()
	_, _ = await(ctx, m.loop, func(s *scheduler.Scheduler) (bool, error) { return s.Ended(asked.Job), nil }, func(ended bool) bool { return ended })
	status, err := query(m.loop, func(s *scheduler.Scheduler) (wire.JobStatus, error) { return s.Status(time.Now(), asked.Job) })
	status.Printed = status.Printed[min(max(asked.SkipPrinted, 0), len(status.Printed)):]
	return status, err
}

func (m *Master) jobs(context.Context, wire.None) ([]wire.JobStatus, error) {
	return query(m.loop, func(s *scheduler.Scheduler) ([]wire.JobStatus, error) { return s.Jobs(time.Now()), nil })
}

// workers adds those that only gossip knows to those that the scheduler does.
func (m *Master) workers(context.Context, wire.None) ([]wire.WorkerStatus, error) {
	list, err := query(m.loop, func(s *scheduler.Scheduler) ([]wire.WorkerStatus, error) { return s.Workers(), nil })
	listed := map[wire.WorkerID]bool{}
	for _, worker := range list {
		listed[worker.ID] = true
	}
	for _, node := range m.gossip.Members() {
		if !node.IsMaster() && !listed[node.Worker] {
			list, listed[node.Worker] = append(list, node.Status(wire.Joining)), true
		}
	}
	slices.SortStableFunc(list, func(a, b wire.WorkerStatus) int {
		return cmp.Or(cmp.Compare(a.Rack, b.Rack), cmp.Compare(a.Name, b.Name))
	})
	return list, err
}

func (m *Master) step(ctx context.Context, asked wire.StepQuery) (wire.StepState, error) {
	state, err := await(ctx, m.loop,
		func(s *scheduler.Scheduler) (wire.StepState, error) { return s.StepState(asked.Attempt, asked.Step) },
		func(state wire.StepState) bool { return state.Result != nil || !asked.AwaitResult })
	if ctx.Err() != nil {
		err = errStopping
	}
	return state, err
}

func (m *Master) publication(_ context.Context, asker wire.AttemptID) (*wire.Publication, error) {
	return query(m.loop, func(s *scheduler.Scheduler) (*wire.Publication, error) { return s.Publication(asker) })
}

func (m *Master) mapOutputs(ctx context.Context, asked wire.MapOutputsQuery) ([]wire.MapOutput, error) {
	return await(ctx, m.loop,
		func(s *scheduler.Scheduler) ([]wire.MapOutput, error) { return s.MapOutputs(asked) },
		func(news []wire.MapOutput) bool { return len(news) > 0 })
}

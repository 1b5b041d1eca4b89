package master

import (
	"context"
	"time"

	"mrw/master/scheduler"
	"mrw/wire"
	"mrw/wire/rpc"
)

func (r *leadership) routes() rpc.Router {
	router := rpc.Router{}
	forward(router, r.loop, rpc.SubmitJob, func(job wire.Job) scheduler.Event { return scheduler.Submit(job) })
	forward(router, r.loop, rpc.KillJob, func(id wire.JobID) scheduler.Event { return scheduler.Kill(id) })
	forward(router, r.loop, rpc.PlanStep, func(plan wire.PlanRequest) scheduler.Event { return scheduler.Plan(plan) })
	forward(router, r.loop, rpc.Print, func(text wire.PrintRequest) scheduler.Event { return scheduler.Print(text) })
	forward(router, r.loop, rpc.Publish, func(intent wire.PublishRequest) scheduler.Event { return scheduler.Publish(intent) })
	forward(router, r.loop, rpc.ReportUnfetched, func(report wire.UnfetchedReport) scheduler.Event { return scheduler.FetchFailed(report) })
	forward(router, r.loop, rpc.ReportLostParts, func(report wire.LostPartsReport) scheduler.Event { return scheduler.PartsLost(report) })
	rpc.DrainWorker.Handle(router, r.drain)
	rpc.GetStatus.Handle(router, r.status)
	rpc.ListJobs.Handle(router, r.jobs)
	rpc.ListAttempts.Handle(router, r.attempts)
	rpc.ListWorkers.Handle(router, r.workers)
	rpc.ListDisks.Handle(router, r.disks)
	rpc.ForgetWorker.Handle(router, r.forget)
	rpc.GetStep.Handle(router, r.step)
	rpc.PinInput.Handle(router, r.pin)
	rpc.LogValue.Handle(router, r.value)
	rpc.GetPublication.Handle(router, r.publication)
	rpc.AwaitMapOutputs.Handle(router, r.mapOutputs)
	rpc.Rendezvous.Handle(router, r.rendezvous)
	rpc.ListMasters.Handle(router, r.listMasters)
	rpc.AddMaster.Handle(router, r.addMaster)
	rpc.RemoveMaster.Handle(router, r.removeMaster)
	r.files.route(router)
	r.routeToWorkers(router)
	router.Guard(r.admit)
	rpc.FindMasters.Handle(router, func(context.Context, wire.None) ([]wire.Address, error) { return r.master.masters(), nil })
	return router
}

// forward handles a method whose request is simply an event.
func forward[Request any](r rpc.Router, l *loop, method rpc.Method[Request, wire.None], event func(Request) scheduler.Event) {
	method.Handle(r, func(ctx context.Context, request Request) (wire.None, error) { return l.ask(ctx, event(request)) })
}

func (r *leadership) status(ctx context.Context, asked wire.StatusQuery) (wire.JobStatus, error) {
	if asked.Wait > 0 {
		ctx, cancel := context.WithTimeout(ctx, asked.Wait)
		defer cancel()
		hasEnded := func(s *scheduler.Scheduler) (bool, error) { return s.Ended(asked.Job), nil }
		// The next query waits for the log, and fails if this does.
		_, _ = awaitTopics(ctx, r.loop, noJob, hasEnded, func(ended bool) bool { return ended }, topic{kind: jobEnded, job: asked.Job})
	}
	status, err := r.loop.status(asked.Job)
	if status.State == wire.Succeeded {
		status.HeldBackBy = r.loop.history.advice(status)
	}
	status.Printed = status.Printed[min(max(asked.SkipPrinted, 0), len(status.Printed)):]
	return status, err
}

func (r *leadership) jobs(context.Context, wire.None) ([]wire.JobStatus, error) {
	return query(r.loop, func(s *scheduler.Scheduler) ([]wire.JobStatus, error) { return s.Jobs(time.Now()), nil })
}

func (r *leadership) attempts(_ context.Context, asked wire.AttemptsQuery) (wire.AttemptsPage, error) {
	return queryJob(r.loop, asked.Job, func(s *scheduler.Scheduler) (wire.AttemptsPage, error) { return r.loop.history.attempts(s, asked) })
}

func (r *leadership) step(ctx context.Context, asked wire.StepQuery) (wire.StepState, error) {
	state, err := awaitFor(ctx, r.loop, asked.Attempt, stepDone,
		func(s *scheduler.Scheduler) (wire.StepState, error) { return s.StepState(asked.Attempt, asked.Step) },
		func(state wire.StepState) bool { return state.Result != nil || !asked.AwaitResult })
	if ctx.Err() != nil {
		err = errNotLeader
	}
	return state, err
}

func (r *leadership) pin(ctx context.Context, asked wire.PinRequest) ([]wire.Listing, error) {
	return offerThenQuery(ctx, r.loop, asked.Attempt.Job, scheduler.Pin(asked), func(s *scheduler.Scheduler) ([]wire.Listing, error) { return s.Pinned(asked) })
}

func (r *leadership) value(ctx context.Context, asked wire.ValueRequest) ([]byte, error) {
	return offerThenQuery(ctx, r.loop, asked.Attempt.Job, scheduler.OfferValue(asked), func(s *scheduler.Scheduler) ([]byte, error) { return s.Value(asked) })
}

func (r *leadership) publication(_ context.Context, asker wire.AttemptID) (*wire.Publication, error) {
	return queryJob(r.loop, asker.Job, func(s *scheduler.Scheduler) (*wire.Publication, error) { return s.Publication(asker) })
}

func (r *leadership) mapOutputs(ctx context.Context, asked wire.MapOutputsQuery) (wire.MapOutputs, error) {
	return awaitFor(ctx, r.loop, asked.Attempt, newMapOutputs,
		func(s *scheduler.Scheduler) (wire.MapOutputs, error) { return s.MapOutputs(asked) },
		func(news wire.MapOutputs) bool { return len(news) > 0 })
}

func (r *leadership) rendezvous(ctx context.Context, arrival wire.Arrival) ([]string, error) {
	if _, err := r.loop.ask(ctx, scheduler.Arrived(arrival)); err != nil {
		return nil, err
	}
	peers, err := awaitFor(ctx, r.loop, arrival.Attempt, taskArrived,
		func(s *scheduler.Scheduler) ([]string, error) { return s.Peers(arrival.Attempt) },
		func(peers []string) bool { return peers != nil })
	if ctx.Err() != nil {
		err = errNotLeader
	}
	return peers, err
}

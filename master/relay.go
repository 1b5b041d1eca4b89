package master

import (
	"context"
	"errors"

	"mrw/wire"
)

func (r *reign) routeToWorkers(router wire.Router) {
	wire.ReadTrace.Handle(router, func(ctx context.Context, query wire.TraceQuery) ([]byte, error) {
		return relay(ctx, r, query.Worker, wire.ReadTrace, query)
	})
	wire.ProbePeers.Handle(router, func(ctx context.Context, query wire.ProbeQuery) ([]string, error) {
		return relay(ctx, r, query.Worker, wire.ProbePeers, query)
	})
	wire.GetVitals.Handle(router, func(ctx context.Context, worker wire.WorkerID) (wire.Vitals, error) {
		if worker == "" {
			return wire.OwnVitals(), nil
		}
		return relay(ctx, r, worker, wire.GetVitals, worker)
	})
}

var errWorkerAway = wire.Errorf(wire.ErrUnavailable, "the worker is not connected to the master")

func relay[Request, Response any](ctx context.Context, r *reign, worker wire.WorkerID, method wire.Method[Request, Response], request Request) (response Response, err error) {
	s := r.loop.session(worker)
	if s == nil {
		return response, errWorkerAway
	}
	if response, err = method.CallOnce(ctx, s.mux, request); errors.Is(err, wire.ErrMasterAway) {
		err = errWorkerAway // it was the other end that went
	}
	return response, err
}

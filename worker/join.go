package worker

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"mrw/wire"
)

// persist tries until it succeeds or ctx ends, and logs each new reason for failing.
func persist[T any](ctx context.Context, log *slog.Logger, heedRefusal bool, try func() (T, error)) (T, error) {
	var logged string
	for delay := 25 * time.Millisecond; ; delay = min(2*delay, time.Second) {
		result, err := try()
		if err == nil || heedRefusal && wire.IsRefusal(err) {
			return result, err
		}
		if ctx.Err() == nil && err.Error() != logged {
			logged = err.Error()
			log.Warn("waiting to join", "reason", logged)
		}
		if err := wire.Sleep(ctx, delay); err != nil {
			return result, err
		}
	}
}

// stayJoined outlasts even a refusal, which an operator can mend at the master.
func (w *Worker) stayJoined(ctx context.Context, s *session) {
	for {
		if s.run(ctx); ctx.Err() != nil {
			return
		}
		w.config.Log.Warn("lost the master")
		var err error
		s, err = persist(ctx, w.config.Log, false, func() (*session, error) {
			s, err := w.register(ctx)
			return s, w.reassure(err)
		})
		if err != nil {
			return
		}
	}
}

// register opens a session where the master last was or, failing that, where
// gossip says that it is now.
func (w *Worker) register(ctx context.Context) (*session, error) {
	s, lastErr := w.registerAtAny(ctx, w.masters)
	if s != nil {
		return s, nil
	}
	seed, seedErr := w.dialer.Dial(ctx, w.config.Seed, wire.ServiceProbe)
	if seedErr == nil {
		seed.Close()
		seedErr = w.gossip.Meet(seed)
	}
	var rumoured []wire.Address
	for _, node := range w.gossip.Members() {
		address := node.Address
		if seed != nil && seed.Address == address {
			address = w.config.Seed // known to work from here
		}
		if node.IsMaster() && !slices.Contains(w.masters, address) {
			rumoured = append(rumoured, address)
		}
	}
	s, err := w.registerAtAny(ctx, rumoured)
	if s != nil {
		return s, nil
	}
	return nil, cmp.Or(err, lastErr, seedErr, wire.Errorf(wire.ErrUnavailable, "no member of the cluster knows of a master"))
}

// maxKnownMasters is more than a cluster has, so only outdated addresses drop out.
const maxKnownMasters = 8

func (w *Worker) registerAtAny(ctx context.Context, addresses []wire.Address) (s *session, err error) {
	for _, address := range addresses {
		var conn *wire.Conn
		if conn, err = w.dialer.Dial(ctx, address, wire.ServiceControl); err != nil {
			continue
		}
		if s, err = w.openSession(ctx, conn); err != nil {
			continue
		}
		others := slices.DeleteFunc(w.masters, func(other wire.Address) bool { return other == address })
		w.masters = append([]wire.Address{address}, others[:min(len(others), maxKnownMasters)]...)
		// After a long absence, each side's gossip has given up on the other.
		w.running.Go(func() { _ = w.gossip.Meet(conn) })
		w.config.Log.Info("joined", "master", address, "name", w.Node.Name, "slots", w.Node.Slots, "address", w.Node.Address)
		return s, nil
	}
	return nil, err
}

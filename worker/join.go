package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"mrw/internal/wait"
	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/wire/transport"
)

// retry tries until it succeeds or ctx ends, and logs each new reason for failing.
func retry[T any](ctx context.Context, log *slog.Logger, heedRefusal bool, try func() (T, error)) (T, error) {
	var logged string
	for delay := 25 * time.Millisecond; ; delay = min(2*delay, 500*time.Millisecond) {
		result, err := try()
		if err == nil || heedRefusal && wire.IsRefusal(err) {
			return result, err
		}
		if ctx.Err() == nil && err.Error() != logged {
			logged = err.Error()
			log.Warn("waiting to join", "reason", logged)
		}
		if err := wait.Sleep(ctx, delay); err != nil {
			return result, err
		}
	}
}

// stayJoined outlasts even a refusal, which an operator can mend at the master.
func (w *Worker) stayJoined(ctx context.Context, s *session) {
	for {
		w.joined.Store(true)
		s.run(ctx)
		w.joined.Store(false)
		if ctx.Err() != nil {
			return
		}
		w.config.Log.Warn("lost the master")
		var err error
		s, err = retry(ctx, w.config.Log, false, func() (*session, error) {
			s, err := w.register(ctx)
			return s, w.explainRefusal(err)
		})
		if err != nil {
			return
		}
	}
}

// findCluster probes the member that the worker was told to join or, failing that, one that it remembers.
// No node goes by its generation yet, or a folder that was used to try out a restore would stop the real masters.
func (w *Worker) findCluster(ctx context.Context, saved identity) (*transport.Conn, error) {
	peers := w.folders.peers()
	dialer := transport.NewDialer(w.config.Token, saved.Cluster).Joining(saved.Generation, peers)
	member, err := dialer.Probe(ctx, w.config.Seed)
	if errors.Is(err, wire.ErrOtherCluster) { // which it may join if it has no blocks
		return transport.NewDialer(w.config.Token, "").Probe(ctx, w.config.Seed)
	}
	if err != nil && !wire.IsRefusal(err) && len(peers) > 0 {
		if peer, peerErr := rpc.NewLocator(dialer, peers...).Dial(ctx, transport.ServiceProbe); peerErr == nil {
			peer.Close()
			return peer, nil
		}
	}
	return member, err
}

// register opens a session with the leader, wherever it last was or gossip says that it is now.
func (w *Worker) register(ctx context.Context) (*session, error) {
	conn, err := w.leader.Dial(ctx, transport.ServiceControl)
	if err != nil {
		return nil, err
	}
	if !w.config.Disposable { // the member that it joined through may be gone by its next start
		w.folders.rememberPeers([]wire.Address{conn.Address})
	}
	w.running.Go(func() { _ = w.gossip.Join(conn) }) // failing that, the master refuses the session
	s, err := w.openSession(ctx, conn)
	if err != nil {
		return nil, err
	}
	w.config.Log.Info("joined", "master", conn.RemoteAddr(), "name", w.Node.Name, "address", w.Node.Address)
	return s, nil
}

// findLeader is the port's answer to those who want the leader.
func (w *Worker) findLeader() ([]wire.Address, error) {
	return w.leader.Known(), wire.Errorf(wire.ErrUnavailable, "%s is a worker, and no master that it knows of answers", w.Node.Address)
}

func (w *Worker) rememberPeers(ctx context.Context) {
	for wait.Sleep(ctx, time.Second) == nil {
		w.folders.rememberPeers(w.gossip.Others())
	}
}

// explainRefusal adds to a refusal what becomes of the worker's blocks.
func (w *Worker) explainRefusal(err error) error {
	if !wire.IsRefusal(err) {
		return err
	}
	advice := "start the master from the folder that they were written under, or give this worker another --dir"
	if errors.Is(err, wire.ErrWrongToken) {
		advice = "if the token has been replaced, start this worker with the new one; if not, start the master from its own folder"
	}
	if count := len(w.blocks.List()); count > 0 {
		return fmt.Errorf("%w; keeping the %d blocks in %s: %s", err, count, strings.Join(w.folders.blockDirs(), " and "), advice)
	}
	return err
}

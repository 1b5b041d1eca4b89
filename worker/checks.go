package worker

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"mrw/wire"
	"mrw/wire/transport"
)

// A measurement of a link ends after linkTestBytes or linkTestTime, whichever comes first.
// The two meet at 17 MB/s, and either is long enough for TCP to leave slow start on a local network.
const (
	linkTestBytes = 8 << 20
	linkTestTime  = 500 * time.Millisecond

	linkTestPath      = "/link-test"
	sameMachineHeader = "Mrw-Same-Machine"
)

// serveChecks adds what `mrw probe` and `mrw workers --check` ask a worker for.
func (w *Worker) serveChecks(mux *http.ServeMux) {
	mux.HandleFunc("GET "+linkTestPath, sendLinkTest)
	mux.Handle("GET "+wire.ReadyPath, transport.HandlerFunc(func(http.ResponseWriter, *http.Request) error {
		if !w.joined.Load() {
			return wire.Errorf(wire.ErrUnavailable, "the worker has no session with a leading master")
		}
		return nil
	}))
}

func sendLinkTest(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(sameMachineHeader, strconv.FormatBool(transport.FromSameMachine(r)))
	w.Header().Set("Content-Length", strconv.Itoa(linkTestBytes))
	err := http.NewResponseController(w).Flush() // the header starts the receiver's clock
	zeros := make([]byte, 64<<10)
	for sent := 0; sent < linkTestBytes && err == nil; sent += len(zeros) {
		_, err = w.Write(zeros)
	}
}

// measureLink takes the path of map outputs and blocks, but for the disks. It does not time the handshake.
func (w *Worker) measureLink(ctx context.Context, query wire.LinkQuery) (wire.LinkSpeed, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	response, err := w.peers.Get(ctx, transport.Request{Address: query.Sender, Path: linkTestPath, Timeout: probeTimeout})
	if err != nil {
		return wire.LinkSpeed{}, err
	}
	defer response.Body.Close()
	timeIsUp := errors.New("the measurement has ended")
	start := time.Now()
	defer time.AfterFunc(linkTestTime, func() { cancel(timeIsUp) }).Stop()
	received, err := io.Copy(io.Discard, response.Body)
	if err != nil && !errors.Is(err, timeIsUp) {
		return wire.LinkSpeed{}, err
	}
	return wire.LinkSpeed{
		BytesPerSecond: float64(received) / max(time.Since(start), time.Microsecond).Seconds(),
		SameMachine:    response.Header.Get(sameMachineHeader) == "true",
	}, nil
}

const (
	probeTimeout   = 5 * time.Second
	parallelProbes = 64
)

func (w *Worker) probePeers(ctx context.Context, query wire.ProbeQuery) ([]string, error) {
	reasons := make([]string, len(query.Peers))
	var probes errgroup.Group
	probes.SetLimit(parallelProbes)
	for i, peer := range query.Peers {
		probes.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, probeTimeout)
			defer cancel()
			if conn, err := w.dialer.Probe(ctx, peer); err != nil {
				reasons[i] = err.Error()
			} else if conn.Address != peer {
				reasons[i] = string(peer) + " leads to another node"
			}
			return nil
		})
	}
	return reasons, probes.Wait()
}

package rpc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"mrw/internal/wait"
	"mrw/wire"
	"mrw/wire/transport"
)

// Locator finds the master that leads. Every node that it asks tells it of the masters.
type Locator struct {
	// Gossiped, if set before the first use, gives more addresses to try.
	Gossiped func() []wire.Address

	dialer *transport.Dialer

	mu      sync.Mutex
	seeds   []wire.Address
	learned []wire.Address // the likeliest first
}

// maxLearned is more masters than a cluster has, so only outdated addresses drop out.
const maxLearned = 2 * wire.MaxMasters

// NewLocator returns a locator that starts from these members of a cluster.
func NewLocator(dialer *transport.Dialer, seeds ...wire.Address) *Locator {
	return &Locator{dialer: dialer, seeds: slices.Clone(seeds)}
}

// Learn puts addresses first in line.
func (l *Locator) Learn(addresses ...wire.Address) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.learned = wire.Distinct(addresses, l.learned)
	l.learned = l.learned[:min(len(l.learned), maxLearned)]
}

// Known returns the addresses that the locator tries.
func (l *Locator) Known() []wire.Address {
	var gossiped []wire.Address
	if l.Gossiped != nil {
		gossiped = l.Gossiped()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return wire.Distinct(l.learned, gossiped, l.seeds)
}

const (
	leaderHeadStart = 25 * time.Millisecond
	askAgainAfter   = 200 * time.Millisecond
)

// Dial connects to the first node that offers the service, and fails once all have
// declined. While it waits for a silent one, it keeps asking the others.
func (l *Locator) Dial(ctx context.Context, service transport.Service) (*transport.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type answer struct {
		address wire.Address
		conn    *transport.Conn
		err     error
	}
	answers := make(chan answer)
	ask := func(address wire.Address, delay time.Duration) {
		a := answer{address: address, err: wait.Sleep(ctx, delay)}
		if a.err == nil {
			a.conn, a.err = l.dialer.Dial(ctx, address, service)
		}
		select {
		case answers <- a:
		case <-ctx.Done():
			if a.err == nil {
				a.conn.Close()
			}
		}
	}

	asked, reasons := l.Known(), map[wire.Address]error{}
	likeliest := func() error {
		return reasons[slices.MaxFunc(asked, func(a, b wire.Address) int { return relevance(reasons[a]) - relevance(reasons[b]) })]
	}
	for i, address := range asked {
		go ask(address, time.Duration(i)*leaderHeadStart)
	}
	for len(reasons) < len(asked) {
		var a answer
		select {
		case a = <-answers:
		case <-ctx.Done():
			if reason := likeliest(); wire.IsRefusal(reason) || errors.Is(reason, wire.ErrNoLeader) {
				return nil, fmt.Errorf("%w: %w", context.Cause(ctx), reason)
			}
			return nil, context.Cause(ctx)
		}
		if a.err == nil {
			l.Learn(append([]wire.Address{a.address}, a.conn.Masters...)...)
			l.dropWorkerPorts()
			return a.conn, nil
		}
		reasons[a.address] = a.err
		if !wire.IsRefusal(a.err) {
			go ask(a.address, askAgainAfter)
		}
		if redirect, ok := errors.AsType[*transport.Redirect](a.err); ok {
			l.Learn(redirect.Masters...)
		}
		for _, address := range wire.Distinct(asked, l.Known())[len(asked):] {
			asked = append(asked, address)
			go ask(address, 0)
		}
	}
	return nil, likeliest()
}

// dropWorkerPorts is for when the cluster has been found. While its master restarts, a worker
// of another cluster on the same host must not be taken for the cluster's refusal.
func (l *Locator) dropWorkerPorts() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, addresses := range [][]wire.Address{l.learned, l.seeds} {
		for i, address := range addresses {
			if address != "" && !address.HasPort() {
				addresses[i] = address.WithPort(wire.DefaultMasterPort)
			}
		}
	}
}

// relevance ranks the reasons for which no leader was found.
func relevance(err error) int {
	switch _, redirected := errors.AsType[*transport.Redirect](err); {
	case errors.Is(err, wire.ErrNoLeader):
		return 4
	case errors.Is(err, wire.ErrVersion):
		return 3
	case wire.IsRefusal(err):
		return 2
	case !redirected:
		return 1
	}
	return 0
}

// leaderSilence is how long a leader may be silent before the others are asked about it.
const leaderSilence = time.Second

// Session starts a session with the leader. It ends as soon as another master leads,
// which is much sooner than a silent one would be given up.
func (l *Locator) Session(leader *transport.Conn) *yamux.Session {
	session := DialerSession(leader)
	ctx, ended := context.WithCancel(context.Background())
	go func() {
		<-session.CloseChan()
		ended()
	}()
	go func() {
		for wait.Sleep(ctx, leaderSilence) == nil {
			l.checkOn(ctx, leader.Master, session)
		}
	}()
	return session
}

func (l *Locator) checkOn(ctx context.Context, leader wire.MasterID, session *yamux.Session) {
	silent, answered := context.WithCancel(ctx)
	defer answered()
	go func() {
		for delay := leaderSilence; wait.Sleep(silent, delay) == nil; delay = askAgainAfter {
			if conn, err := l.Dial(silent, transport.ServiceClient); err == nil {
				conn.Close()
				if conn.Master != leader {
					session.Close()
				}
			}
		}
	}()
	masters, _ := FindMasters.CallOnce(ctx, session, wire.None{}) // an error ends the session
	l.Learn(masters...)
}

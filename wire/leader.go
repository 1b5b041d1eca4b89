package wire

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// Locator finds the master that leads. Every node that it asks tells it of the masters.
type Locator struct {
	// Rumours, if set before the first use, gives more addresses to try.
	Rumours func() []Address

	dialer *Dialer
	seeds  []Address

	mu      sync.Mutex
	learned []Address // the likeliest first
}

// maxLearned is more masters than a cluster has, so only outdated addresses drop out.
const maxLearned = 2 * MaxMasters

// NewLocator returns a locator that starts from these members of a cluster.
func NewLocator(dialer *Dialer, seeds ...Address) *Locator {
	return &Locator{dialer: dialer, seeds: seeds}
}

// Learn puts addresses first in line.
func (l *Locator) Learn(addresses ...Address) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.learned = Distinct(addresses, l.learned)
	l.learned = l.learned[:min(len(l.learned), maxLearned)]
}

// Known returns the addresses that the locator tries.
func (l *Locator) Known() []Address {
	var rumoured []Address
	if l.Rumours != nil {
		rumoured = l.Rumours()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return Distinct(l.learned, rumoured, l.seeds)
}

// Distinct joins lists of addresses, and keeps the first of any that are equal.
func Distinct(lists ...[]Address) (all []Address) {
	for _, address := range slices.Concat(lists...) {
		if address != "" && !slices.Contains(all, address) {
			all = append(all, address)
		}
	}
	return all
}

const (
	leaderHeadStart = 25 * time.Millisecond
	askAgainAfter   = 200 * time.Millisecond
)

// Dial connects to the first node that offers the service, and fails once all have
// declined. While it waits for a silent one, it keeps asking the others.
func (l *Locator) Dial(ctx context.Context, service Service) (*Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type answer struct {
		address Address
		conn    *Conn
		err     error
	}
	answers := make(chan answer)
	ask := func(address Address, delay time.Duration) {
		a := answer{address: address, err: Sleep(ctx, delay)}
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

	asked, reasons := l.Known(), map[Address]error{}
	likeliest := func() error {
		return reasons[slices.MaxFunc(asked, func(a, b Address) int { return relevance(reasons[a]) - relevance(reasons[b]) })]
	}
	for i, address := range asked {
		go ask(address, time.Duration(i)*leaderHeadStart)
	}
	for len(reasons) < len(asked) {
		var a answer
		select {
		case a = <-answers:
		case <-ctx.Done():
			if reason := likeliest(); IsRefusal(reason) || errors.Is(reason, ErrNoLeader) {
				return nil, fmt.Errorf("%w: %w", context.Cause(ctx), reason)
			}
			return nil, context.Cause(ctx)
		}
		if a.err == nil {
			l.Learn(append([]Address{a.address}, a.conn.Masters...)...)
			return a.conn, nil
		}
		reasons[a.address] = a.err
		if !IsRefusal(a.err) {
			go ask(a.address, askAgainAfter)
		}
		if directions, ok := errors.AsType[*redirect](a.err); ok {
			l.Learn(directions.masters...)
		}
		for _, address := range Distinct(asked, l.Known())[len(asked):] {
			asked = append(asked, address)
			go ask(address, 0)
		}
	}
	return nil, likeliest()
}

// redirect is a refusal that comes with the masters' addresses.
type redirect struct {
	error
	masters []Address
}

func (r *redirect) Unwrap() error { return r.error }

// relevance ranks the reasons for which no leader was found.
func relevance(err error) int {
	switch _, redirected := errors.AsType[*redirect](err); {
	case errors.Is(err, ErrNoLeader):
		return 4
	case errors.Is(err, ErrVersion):
		return 3
	case IsRefusal(err):
		return 2
	case !redirected:
		return 1
	}
	return 0
}

// leaderPatience is how long a leader may be silent before the others are asked about it.
const leaderPatience = time.Second

// Session starts a session with the leader. It ends as soon as another master leads,
// which is much sooner than a silent one would be given up.
func (l *Locator) Session(leader *Conn) *yamux.Session {
	session := DialerSession(leader)
	ctx, ended := context.WithCancel(context.Background())
	go func() {
		<-session.CloseChan()
		ended()
	}()
	go func() {
		for Sleep(ctx, leaderPatience) == nil {
			l.checkOn(ctx, leader.Master, session)
		}
	}()
	return session
}

func (l *Locator) checkOn(ctx context.Context, leader MasterID, session *yamux.Session) {
	silent, answered := context.WithCancel(ctx)
	defer answered()
	go func() {
		for delay := leaderPatience; Sleep(silent, delay) == nil; delay = askAgainAfter {
			if conn, err := l.Dial(silent, ServiceClient); err == nil {
				conn.Close()
				if conn.Master != leader {
					session.Close()
				}
			}
		}
	}()
	masters, _ := FindMasters.CallOnce(ctx, session, None{}) // an error ends the session
	l.Learn(masters...)
}

package wire

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
)

// Client is a command's connection to the leader. It dials when first used,
// and again after a break.
type Client struct {
	*Locator
	Peers *Peers // for the cluster's workers
	// OnAway, if set, is called with the reason whenever a call has to wait for a leader.
	OnAway func(error)

	life  context.Context
	close context.CancelFunc

	mu              sync.Mutex
	session         *yamux.Session
	reached, served atomic.Bool // a leader has ever accepted it, and answered it
}

// NewClient returns a client of the cluster that these nodes are members of.
func NewClient(token Token, members ...Address) *Client {
	dialer := NewDialer(token, "")
	c := &Client{Locator: NewLocator(dialer, members...), Peers: NewPeers(dialer)}
	c.life, c.close = context.WithCancel(context.Background())
	return c
}

// Open implements [Caller].
func (c *Client) Open() (net.Conn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session == nil || c.session.IsClosed() {
		leader, err := c.Dial(c.life, ServiceClient)
		if err != nil {
			return nil, err
		}
		c.session = c.Session(leader)
		c.reached.Store(true)
	}
	return c.session.Open()
}

// Close ends the connection and any calls on it.
func (c *Client) Close() {
	c.close()
	c.Peers.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session != nil {
		c.session.Close()
	}
}

const (
	// masterPatience is how long a command outlasts a leader that has gone away.
	masterPatience = 2 * time.Minute
	// electionPatience is how long one that has just started waits for the masters to agree.
	electionPatience = 8 * time.Second
)

// awaitMaster reports, after a pause, whether a call that gave err is worth
// repeating. A master that was never there is not waited for.
func (c *Client) awaitMaster(ctx context.Context, err error, awaySince *time.Time) bool {
	patience := masterPatience
	switch {
	case !errors.Is(err, ErrMasterAway):
		c.served.Store(true)
		return false
	case c.life.Err() != nil:
		return false
	case c.served.Load():
	case errors.Is(err, ErrNoLeader) || c.reached.Load():
		patience = electionPatience
	default:
		return false
	}
	*awaySince = cmp.Or(*awaySince, time.Now())
	if c.OnAway != nil && time.Since(*awaySince) > leaderPatience {
		c.OnAway(err)
	}
	return time.Since(*awaySince) < patience && Sleep(ctx, 100*time.Millisecond) == nil
}

// Follow shows the job's status a few times a second until the job ends, and
// returns the last.
func (c *Client) Follow(ctx context.Context, job JobID, show func(JobStatus)) (last JobStatus, err error) {
	for !last.State.Ended() {
		printed := last.Printed
		if last, err = GetStatus.Call(ctx, c, StatusQuery{Job: job, SkipPrinted: len(printed), Wait: 100 * time.Millisecond}); err != nil {
			return last, err
		}
		last.Printed = append(printed, last.Printed...)
		show(last)
	}
	return last, nil
}

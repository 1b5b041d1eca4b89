package rpc

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
	"golang.org/x/sync/singleflight"

	"mrw/internal/wait"
	"mrw/wire"
	"mrw/wire/transport"
)

// Client is a command's connection to the leader. It dials when first used,
// and again after a break.
type Client struct {
	*Locator
	Peers *transport.Peers // for the cluster's workers
	// OnAway, if set, is called with the reason whenever a call has to wait for a leader.
	OnAway func(error)

	life  context.Context
	close context.CancelFunc

	dialing singleflight.Group
	session atomic.Pointer[yamux.Session] // the latest
	served  atomic.Bool                   // a leader has ever answered it
}

// NewClient returns a client of the cluster that these nodes are members of.
func NewClient(token transport.Token, members ...wire.Address) *Client {
	dialer := transport.NewDialer(token, "")
	c := &Client{Locator: NewLocator(dialer, members...), Peers: transport.NewPeers(dialer)}
	c.life, c.close = context.WithCancel(context.Background())
	return c
}

// Open implements [Caller].
func (c *Client) Open() (net.Conn, error) { return c.open(c.life) }

// open shares one dial among all who want it, and any of them may give up.
func (c *Client) open(ctx context.Context) (net.Conn, error) {
	if session := c.session.Load(); session == nil || session.IsClosed() {
		select {
		case dialed := <-c.dialing.DoChan("", c.connect):
			if dialed.Err != nil {
				return nil, dialed.Err
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return c.session.Load().Open()
}

func (c *Client) connect() (any, error) {
	if session := c.session.Load(); session != nil && !session.IsClosed() {
		return nil, nil
	}
	leader, err := c.Dial(c.life, transport.ServiceClient)
	if err != nil {
		return nil, err
	}
	c.session.Store(c.Session(leader))
	if c.life.Err() != nil {
		c.Close()
	}
	return nil, nil
}

// Close ends the connection and any calls on it.
func (c *Client) Close() {
	c.close()
	c.Peers.Close()
	if session := c.session.Load(); session != nil {
		session.Close()
	}
}

const (
	// masterTimeout is how long a command outlasts a leader that has gone away.
	masterTimeout = 2 * time.Minute
	// electionTimeout is how long one that has just started waits for the masters to agree.
	electionTimeout = 8 * time.Second
)

// awaitMaster reports, after a pause, whether a call that gave err is worth
// repeating. A master that was never there is not waited for.
func (c *Client) awaitMaster(ctx context.Context, err error, awaySince *time.Time) bool {
	timeout := masterTimeout
	switch {
	case !errors.Is(err, wire.ErrMasterAway):
		c.served.Store(true)
		return false
	case c.life.Err() != nil:
		return false
	case c.served.Load():
	case errors.Is(err, wire.ErrNoLeader) || c.session.Load() != nil:
		timeout = electionTimeout
	default:
		return false
	}
	*awaySince = cmp.Or(*awaySince, time.Now())
	if c.OnAway != nil && time.Since(*awaySince) > leaderSilence {
		c.OnAway(err)
	}
	return time.Since(*awaySince) < timeout && wait.Sleep(ctx, 100*time.Millisecond) == nil
}

// How long the master holds a call of [Client.Follow], unless the job ends first. Thousands of jobs may
// wait, each with a client, so the time grows while a job has no progress to show.
const (
	minFollowWait = 100 * time.Millisecond
	maxFollowWait = time.Second
)

// Follow shows the job's status until the job ends, and returns the last.
func (c *Client) Follow(ctx context.Context, job wire.JobID, show func(wire.JobStatus)) (last wire.JobStatus, err error) {
	for held := minFollowWait; !last.State.Ended(); {
		printed := last.Printed
		if last, err = GetStatus.Call(ctx, c, wire.StatusQuery{Job: job, SkipPrinted: len(printed), Wait: held}); err != nil {
			return last, err
		}
		last.Printed = append(printed, last.Printed...)
		show(last)
		if held = min(2*held, maxFollowWait); last.State != wire.Waiting {
			held = minFollowWait
		}
	}
	return last, nil
}

// KeepStaged keeps a staging folder that has no job yet from being collected, until stop is called.
func (c *Client) KeepStaged(ctx context.Context, job wire.JobID) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for wait.Sleep(ctx, wire.UploadLease/5) == nil {
			_, _ = KeepStaging.CallOnce(ctx, c, job) // if the folder is collected, its use fails
		}
	}()
	return stop
}

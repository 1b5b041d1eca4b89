package wire

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// Client is a command's connection to the master. It dials when first used,
// and again after a break.
type Client struct {
	Peers *Peers // for the cluster's workers
	// OnAway, if set, is called whenever a call starts to wait for the master.
	OnAway func()

	dialer  *Dialer
	masters []Address

	mu      sync.Mutex
	session *yamux.Session
}

// Masters returns the addresses that the client tries.
func (c *Client) Masters() []Address { return c.masters }

// NewClient returns a client of the first of the masters that answers.
func NewClient(token Token, masters ...Address) *Client {
	dialer := NewDialer(token, "")
	return &Client{Peers: NewPeers(dialer), dialer: dialer, masters: masters}
}

// Open implements [Caller].
func (c *Client) Open() (net.Conn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session != nil && !c.session.IsClosed() {
		return c.session.Open()
	}
	var err error
	for _, master := range c.masters {
		var conn *Conn
		if conn, err = c.dialer.Dial(context.Background(), master, ServiceClient); err == nil {
			c.session = DialerSession(conn)
			return c.session.Open()
		}
	}
	return nil, err
}

func (c *Client) hasConnected() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session != nil
}

// Close ends the connection and any calls on it.
func (c *Client) Close() {
	c.Peers.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session != nil {
		c.session.Close()
	}
}

// masterPatience is how long a command outlasts a master that has gone away.
const masterPatience = 2 * time.Minute

// awaitMaster reports, after a pause, whether a call that gave err is worth
// repeating. A master that was never there is not waited for.
func (c *Client) awaitMaster(ctx context.Context, err error, awaySince *time.Time) bool {
	if !errors.Is(err, ErrMasterAway) || !c.hasConnected() {
		return false
	}
	if awaySince.IsZero() && c.OnAway != nil {
		c.OnAway()
	}
	*awaySince = cmp.Or(*awaySince, time.Now())
	return time.Since(*awaySince) < masterPatience && Sleep(ctx, 100*time.Millisecond) == nil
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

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

	dialer  *Dialer
	masters []Address

	mu      sync.Mutex
	session *yamux.Session
}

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

// Follow shows the job's status a few times a second until the job ends, and
// returns the last. While the master is away, WaitingFor says so.
func (c *Client) Follow(ctx context.Context, job JobID, show func(JobStatus)) (JobStatus, error) {
	var last JobStatus
	var awaySince time.Time
	for {
		query := StatusQuery{Job: job, SkipPrinted: len(last.Printed), Wait: 100 * time.Millisecond}
		status, err := GetStatus.Call(ctx, c, query)
		switch {
		case err == nil:
			status.Printed = append(last.Printed, status.Printed...)
			last, awaySince = status, time.Time{}
		case errors.Is(err, ErrUnavailable) && c.hasConnected() && (awaySince.IsZero() || time.Since(awaySince) < masterPatience):
			awaySince = cmp.Or(awaySince, time.Now())
			last.WaitingFor = "the master to come back"
			_ = Sleep(ctx, 250*time.Millisecond) // the next call reports a cancellation
		default:
			return last, err
		}
		show(last)
		if last.State.Ended() {
			return last, nil
		}
	}
}

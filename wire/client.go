package wire

import (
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
	dialer  *Dialer
	masters []Address

	mu      sync.Mutex
	session *yamux.Session
}

// NewClient returns a client of the first of the masters that answers.
func NewClient(token Token, masters ...Address) *Client {
	return &Client{dialer: NewDialer(token, ""), masters: masters}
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

// Close ends the connection and any calls on it.
func (c *Client) Close() {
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
	var heard time.Time
	for {
		query := StatusQuery{Job: job, SkipPrinted: len(last.Printed), Wait: 100 * time.Millisecond}
		status, err := GetStatus.Call(ctx, c, query)
		switch {
		case err == nil:
			status.Printed = append(last.Printed, status.Printed...)
			last, heard = status, time.Now()
		case errors.Is(err, ErrUnavailable) && time.Since(heard) < masterPatience:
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

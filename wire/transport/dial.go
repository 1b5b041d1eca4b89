package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"mrw/internal/wait"
	"mrw/wire"
)

// Dialer opens connections to the nodes of one cluster.
type Dialer struct {
	tls         *tls.Config
	cluster     wire.ClusterID
	generations *GenerationTracker
	role        role
	peers       []wire.Address
	version     int
}

// NewDialer returns a dialer for the cluster. An empty ID accepts any cluster
// that has the token.
func NewDialer(token Token, cluster wire.ClusterID) *Dialer {
	return &Dialer{tls: token.TLSConfig(), cluster: cluster, generations: new(GenerationTracker), version: ProtocolVersion}
}

// WithTracker returns a dialer that tells and hears of generations for a node.
func (d Dialer) WithTracker(generations *GenerationTracker) *Dialer {
	d.generations, d.role = generations, member
	return &d
}

// Joining returns a dialer for a worker that has yet to find its cluster, and remembers these peers.
// It passes over the nodes that have yet to hear of the generation, and does not tell them of it.
func (d Dialer) Joining(generation wire.Generation, peers []wire.Address) *Dialer {
	d.generations, d.role, d.peers = NewGenerationTracker(generation, nil), joining, nil
	size := 0
	for _, peer := range peers {
		if size += len(peer); size <= maxPeersBytes {
			d.peers = append(d.peers, peer)
		}
	}
	return &d
}

// Conn is a connection whose handshake is done.
type Conn struct {
	net.Conn
	Cluster    wire.ClusterID  // the listener's
	Generation wire.Generation // the newest that the listener has heard of
	Address    wire.Address    // as the listener advertises it
	Master     wire.MasterID   // if the listener is one
	Masters    []wire.Address  // if it is the leader, or was probed
}

// ReturnAddress is where the peer's cluster can reach this machine, with no
// port yet: the interface that led to the peer or, if the peer is on this very
// machine, whatever the peer advertises.
func (c *Conn) ReturnAddress() wire.Address {
	if sameMachine(c.LocalAddr(), c.RemoteAddr()) {
		return c.Address.WithPort(0)
	}
	return wire.Address(c.LocalAddr().String()).WithPort(0)
}

// candidateHeadStart spares the other candidates a call when the first works.
const candidateHeadStart = 150 * time.Millisecond

// Probe shakes hands with the node at address, and returns the connection closed.
func (d *Dialer) Probe(ctx context.Context, address wire.Address) (*Conn, error) {
	conn, err := d.Dial(ctx, address, ServiceProbe)
	if err == nil {
		conn.Close()
	}
	return conn, err
}

// Dial connects to a service of the node at address.
func (d *Dialer) Dial(ctx context.Context, address wire.Address, service Service) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	candidates := address.Candidates()
	if !address.HasPort() && address != "" {
		return d.dialEither(ctx, address.WithPort(wire.DefaultMasterPort), address.WithPort(wire.DefaultWorkerPort), service)
	} else if len(candidates) == 1 {
		return d.dialOne(ctx, candidates[0], service)
	}

	won, lost := make(chan *Conn), make(chan error, len(candidates))
	for i, candidate := range candidates {
		go func() {
			if err := wait.Sleep(ctx, time.Duration(i)*candidateHeadStart); err != nil {
				lost <- err
				return
			}
			conn, err := d.dialOne(ctx, candidate, service)
			if err != nil {
				lost <- err
				return
			}
			if conn.Address == address { // else a private address led to another machine
				select {
				case won <- conn:
					return
				case <-ctx.Done():
				}
			}
			conn.Close()
			lost <- fmt.Errorf("%s is another node", candidate)
		}()
	}
	var reasons []string
	for range candidates {
		select {
		case conn := <-won:
			return conn, nil
		case err := <-lost:
			if _, answered := errors.AsType[*Redirect](err); answered {
				return nil, err
			}
			reasons = append(reasons, err.Error())
		}
	}
	return nil, wire.Errorf(wire.ErrUnavailable, "no address of the node works: %q", reasons)
}

func (d *Dialer) dialOne(ctx context.Context, hostPort string, service Service) (*Conn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", hostPort)
	if err != nil {
		return nil, wire.Errorf(wire.ErrUnavailable, "cannot reach %s: %v", hostPort, innermost(err))
	}
	secure := tls.Client(socket, d.tls)
	keep := context.AfterFunc(ctx, func() { socket.Close() })
	var answer welcome
	request := hello{d.version, d.cluster, service, d.generations.Newest(), d.role, d.peers}
	if err = wire.Send(secure, request); err == nil {
		answer, err = wire.ReceiveUpTo[welcome](secure, maxHandshakeBytes)
	}
	if !keep() {
		err = ctx.Err()
	}
	if err == nil && d.cluster != "" && answer.Cluster == d.cluster && !errors.Is(answer.Refusal.Err(), wire.ErrVersion) {
		if d.role == member {
			d.generations.hear(answer.Generation)
		} else if d.role == joining && answer.Generation < request.Generation {
			answer.Refusal = &wire.Error{Code: wire.ErrUnavailable, Message: "it is from before a restore or recovery that this folder has taken part in"}
		}
	}
	if err == nil && answer.Refusal == nil {
		return &Conn{secure, answer.Cluster, answer.Generation, answer.Address, answer.Master, answer.Masters}, nil
	}
	socket.Close()

	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case answer.Refusal != nil && answer.Masters != nil:
		return nil, &Redirect{answer.Refusal, answer.Masters}
	case answer.Refusal != nil:
		return nil, fmt.Errorf("%s refused: %w", hostPort, answer.Refusal)
	case errors.Is(err, wire.ErrWrongToken):
		return nil, wire.Errorf(wire.ErrWrongToken, "wrong token: the cluster at %s has another one", hostPort)
	case notTLS || errors.Is(err, wire.ErrStranger):
		return nil, wire.Errorf(wire.ErrStranger, "%s is not an mrw node: another program listens there", hostPort)
	}
	return nil, wire.Errorf(wire.ErrUnavailable, "%s did not answer as an mrw node: %v", hostPort, innermost(err))
}

// innermost drops the layers in which package net repeats the address.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// Redirect is a refusal that comes with the masters' addresses.
type Redirect struct {
	error
	Masters []wire.Address
}

func (r *Redirect) Unwrap() error { return r.error }

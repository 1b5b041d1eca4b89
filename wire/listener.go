package wire

import (
	"context"
	"net"
)

// listener hands a service's connections to a library that wants to accept them itself.
type listener struct {
	address Address
	conns   chan net.Conn
	open    context.Context
	close   context.CancelFunc
}

// Listener adds a service in the form of a listener. It must not be called once Serve runs.
func (p *Port) Listener(service Service) net.Listener { return p.listener(service) }

func (p *Port) listener(service Service) *listener {
	l := &listener{address: p.Address, conns: make(chan net.Conn)}
	l.open, l.close = context.WithCancel(context.Background())
	p.Handle(service, l.lend)
	return l
}

// lend returns when whoever accepted the connection closes it.
func (l *listener) lend(ctx context.Context, conn net.Conn) {
	ctx, returned := context.WithCancel(ctx)
	defer returned()
	select {
	case l.conns <- lentConn{conn, returned}:
		<-ctx.Done()
	case <-l.open.Done():
	case <-ctx.Done():
	}
}

type lentConn struct {
	net.Conn
	giveBack func()
}

func (c lentConn) Close() error {
	c.giveBack()
	return nil
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.open.Done():
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.close()
	return nil
}

func (l *listener) Addr() net.Addr { return advertised(l.address) }

type advertised Address

func (advertised) Network() string { return "tcp" }

func (a advertised) String() string { return string(a) }

package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/hashicorp/memberlist"
)

// gossipTransport runs memberlist over a node's shared port.
type gossipTransport struct {
	port    *Port
	members *members
	packets chan *memberlist.Packet
	streams chan net.Conn
	stopped context.Context
	stop    context.CancelFunc
}

var _ memberlist.NodeAwareTransport = (*gossipTransport)(nil)

func newGossipTransport(port *Port, known *members) *gossipTransport {
	t := &gossipTransport{port: port, members: known, packets: make(chan *memberlist.Packet), streams: make(chan net.Conn)}
	t.stopped, t.stop = context.WithCancel(context.Background())
	port.Handle(ServiceGossip, t.lendStream)
	go t.readPackets()
	return t
}

// lendStream gives conn to memberlist and returns when memberlist closes it.
func (t *gossipTransport) lendStream(ctx context.Context, conn net.Conn) {
	ctx, returned := context.WithCancel(ctx)
	defer returned()
	select {
	case t.streams <- lentConn{conn, returned}:
		<-ctx.Done()
	case <-t.stopped.Done():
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

func (t *gossipTransport) readPackets() {
	buffer := make([]byte, 64<<10)
	for {
		n, from, err := t.port.udp.ReadFrom(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil || n == 0 {
			continue
		}
		select {
		case t.packets <- &memberlist.Packet{Buf: bytes.Clone(buffer[:n]), From: from, Timestamp: time.Now()}:
		case <-t.stopped.Done():
			return
		}
	}
}

func (t *gossipTransport) FinalAdvertiseAddr(string, int) (net.IP, int, error) {
	address, err := net.ResolveUDPAddr("udp", t.port.Address.Candidates()[0])
	if err != nil {
		return nil, 0, err
	}
	return address.IP, address.Port, nil
}

// WriteTo treats a refused packet as a lost one, after which memberlist probes
// over TCP instead.
func (t *gossipTransport) WriteTo(packet []byte, address string) (time.Time, error) {
	to, err := netip.ParseAddrPort(address)
	if err == nil {
		_, _ = t.port.udp.WriteTo(packet, net.UDPAddrFromAddrPort(to))
	}
	return time.Now(), err
}

func (t *gossipTransport) WriteToAddress(packet []byte, to memberlist.Address) (time.Time, error) {
	return t.WriteTo(packet, to.Addr)
}

func (t *gossipTransport) DialTimeout(address string, timeout time.Duration) (net.Conn, error) {
	return t.DialAddressTimeout(memberlist.Address{Addr: address}, timeout)
}

func (t *gossipTransport) DialAddressTimeout(to memberlist.Address, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(t.stopped, timeout)
	defer cancel()
	conn, err := t.port.Dialer.Dial(ctx, cmp.Or(t.members.address(BootID(to.Name)), Address(to.Addr)), ServiceGossip)
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (t *gossipTransport) PacketCh() <-chan *memberlist.Packet { return t.packets }

func (t *gossipTransport) StreamCh() <-chan net.Conn { return t.streams }

func (t *gossipTransport) Shutdown() error {
	t.stop()
	return nil
}

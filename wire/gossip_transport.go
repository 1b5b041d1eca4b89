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
	streams *listener
}

var _ memberlist.NodeAwareTransport = (*gossipTransport)(nil)

func newGossipTransport(port *Port, known *members) *gossipTransport {
	t := &gossipTransport{port: port, members: known, packets: make(chan *memberlist.Packet), streams: port.listener(ServiceGossip)}
	go t.readPackets()
	return t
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
		case <-t.streams.open.Done():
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
	ctx, cancel := context.WithTimeout(t.streams.open, timeout)
	defer cancel()
	conn, err := t.port.Dialer.Dial(ctx, cmp.Or(t.members.address(BootID(to.Name)), Address(to.Addr)), ServiceGossip)
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (t *gossipTransport) PacketCh() <-chan *memberlist.Packet { return t.packets }

func (t *gossipTransport) StreamCh() <-chan net.Conn { return t.streams.conns }

func (t *gossipTransport) Shutdown() error { return t.streams.Close() }

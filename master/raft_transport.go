package master

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"mrw/wire"
	"mrw/wire/transport"
)

// raftTransport is raft's transport, over the node's one port. It reaches a master by its ID,
// wherever that is now.
type raftTransport struct {
	*raft.NetworkTransport

	mu    sync.Mutex
	asked map[raft.ServerID]time.Time    // when the latest message that each has accepted was sent
	found map[raft.ServerID]wire.Address // what each advertised when it last answered
}

// raftTimeout ends a message to a silent master. It allows for a slow sync there.
const raftTimeout = 5 * time.Second

func newRaftTransport(port *transport.Port, whereIs func(wire.MasterID) []wire.Address, log hclog.Logger) *raftTransport {
	t := &raftTransport{asked: map[raft.ServerID]time.Time{}, found: map[raft.ServerID]wire.Address{}}
	streams := &raftStreams{port.Listener(transport.ServiceRaft), t, port.Dialer, whereIs}
	t.NetworkTransport = raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream: streams, ServerAddressProvider: streams, Logger: log, MaxPool: 3, Timeout: raftTimeout, MsgpackUseNewTimeFormat: true,
	})
	return t
}

// AppendEntries carries every heartbeat.
func (t *raftTransport) AppendEntries(id raft.ServerID, target raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	sent := time.Now()
	err := t.NetworkTransport.AppendEntries(id, target, request, response)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && response.Term <= request.Term && sent.After(t.asked[id]) {
		t.asked[id] = sent
	}
	return err
}

func (t *raftTransport) accepted(id raft.ServerID) time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.asked[id]
}

func (t *raftTransport) foundAt(id raft.ServerID) wire.Address {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.found[id]
}

type raftStreams struct {
	net.Listener
	transport   *raftTransport
	dialer      *transport.Dialer
	addressesOf func(wire.MasterID) []wire.Address
}

// ServerAddr has raft dial IDs.
func (*raftStreams) ServerAddr(id raft.ServerID) (raft.ServerAddress, error) {
	return raft.ServerAddress(id), nil
}

// Dial checks who answers, as a master at another's old address must not vote twice.
func (s *raftStreams) Dial(target raft.ServerAddress, _ time.Duration) (net.Conn, error) {
	id := wire.MasterID(target)
	for _, address := range s.addressesOf(id) {
		ctx, cancel := context.WithTimeout(context.Background(), 2*electionTimeout)
		conn, err := s.dialer.Dial(ctx, address, transport.ServiceRaft)
		cancel()
		if err != nil {
			continue
		} else if conn.Master == id {
			s.transport.mu.Lock()
			defer s.transport.mu.Unlock()
			s.transport.found[raft.ServerID(id)] = conn.Address
			return conn, nil
		}
		conn.Close()
	}
	return nil, fmt.Errorf("master %s cannot be reached", id)
}

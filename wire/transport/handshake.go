package transport

import (
	"time"

	"mrw/wire"
)

// ProtocolVersion changes whenever two builds could misunderstand each other.
const ProtocolVersion = 6

// Service is what a connection is for.
type Service string

// The services. Bulk data has connections of its own, so it never delays control.
const (
	ServiceProbe   Service = "probe"   // the handshake alone
	ServiceGossip  Service = "gossip"  // memberlist's streams
	ServiceControl Service = "control" // a worker's session with the master
	ServiceClient  Service = "client"  // a command's session with the master
	ServiceHTTP    Service = "http"    // map outputs and blocks
	ServiceRaft    Service = "raft"    // the masters' log
	ServiceBackup  Service = "backup"  // a copy of the leader's state
)

// NeedsLeader reports whether only the master that leads offers the service.
func (s Service) NeedsLeader() bool {
	return s == ServiceClient || s == ServiceControl || s == ServiceBackup
}

// The dialer sends hello and the listener answers with welcome. No version
// changes or removes a field of these two, so that a mismatch can always be explained.
// Any other HTTP client sends its first request in place of hello.
type (
	hello struct {
		Version    int
		Cluster    wire.ClusterID // empty if the dialer has none yet
		Service    Service
		Generation wire.Generation
		Role       role
		Peers      []wire.Address // as in [Caller]
	}
	welcome struct {
		Refusal    *wire.Error
		Cluster    wire.ClusterID
		Generation wire.Generation
		Address    wire.Address   // as the listener advertises it
		Master     wire.MasterID  // if it is one
		Masters    []wire.Address // for a probe, or a service that needs the leader
	}
)

// role says what a dialer's generation means. It is empty for a command or a task, which has none.
type role string

const (
	joining role = "joining" // a worker that has yet to find its cluster; no listener goes by its generation
	member  role = "member"
)

const (
	handshakeTimeout  = 10 * time.Second
	maxHandshakeBytes = 4 << 10
	maxPeersBytes     = maxHandshakeBytes / 2
)

package wire

import "time"

// ProtocolVersion changes whenever two builds could misunderstand each other.
const ProtocolVersion = 1

// Service is what a connection is for.
type Service string

// The services. Bulk data has connections of its own, so it never delays control.
const (
	ServiceProbe   Service = "probe"   // the handshake alone
	ServiceGossip  Service = "gossip"  // memberlist's streams
	ServiceControl Service = "control" // a worker's session with the master
	ServiceClient  Service = "client"  // a command's session with the master
	ServiceShuffle Service = "shuffle" // map outputs
	ServiceBlocks  Service = "blocks"  // stored files
)

// The dialer sends hello and the listener answers with welcome. These two keep
// their shape in every version, so that a mismatch can always be explained.
type (
	hello struct {
		Version int
		Cluster ClusterID // empty if the dialer has none yet
		Service Service
	}
	welcome struct {
		Refusal *Error
		Cluster ClusterID
		Address Address // as the listener advertises it
	}
)

const (
	handshakeTimeout  = 10 * time.Second
	maxHandshakeBytes = 4 << 10
)

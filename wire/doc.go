// Package wire is how mrw's nodes talk: IDs, messages, error codes, the token,
// connections, gossip, and the client of the master.
//
// A node has one port. Every TCP connection to it is TLS 1.3, keyed by the
// cluster's token, and opens with a handshake that names a [Service]. What
// follows is length-prefixed MessagePack, with raw bytes in between where bulk
// data moves.
package wire

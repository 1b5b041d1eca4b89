package master

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"mrw/internal/wait"
	"mrw/wire"
	"mrw/wire/transport"
)

// With Config.Peers, all masters start with the same options, in any order. One with an empty folder joins
// any peer that has a cluster. Only the first peer founds one, and only when every other has said that it has
// none. Silence never counts, so a first peer that has lost its folder cannot found a second cluster.

// CheckPeers refuses a list of peers in which the master cannot find itself.
func (c Config) CheckPeers() error {
	switch {
	case len(c.Peers) == 0:
	case c.Join != "":
		return errors.New("give only one of --peers and --join")
	case len(c.Peers) > wire.MaxMasters:
		return fmt.Errorf("--peers has %d addresses, and a cluster has at most %d masters", len(c.Peers), wire.MaxMasters)
	case len(wire.Distinct(c.Peers)) < len(c.Peers):
		return errors.New("--peers has the same address twice")
	case !slices.Contains(c.Peers, c.ownAddress()):
		return fmt.Errorf("--peers needs --advertise or --listen with this master's own address, which is one of %s", c.Peers)
	}
	return nil
}

// ownAddress is what the master will advertise, if its options say.
func (c Config) ownAddress() wire.Address {
	switch c.Advertise {
	case "":
		return c.Listen
	case c.Advertise.WithPort(0):
		_, port, _ := net.SplitHostPort(string(c.Listen)) // if it is no address, listening fails
		return wire.Address(net.JoinHostPort(c.Advertise.Host(), port))
	}
	return c.Advertise
}

const askPeersInterval = 250 * time.Millisecond

// choosePeer returns the peer to join through, or nothing if the master is to found the cluster.
func (m *Master) choosePeer(ctx context.Context) (wire.Address, error) {
	others := slices.DeleteFunc(slices.Clone(m.config.Peers), func(peer wire.Address) bool { return peer == m.config.ownAddress() })
	switch belongs := BelongsToCluster(m.config.Folder); {
	case len(others) == 0 || m.storage.used && !belongs: // the latter was cut short while it founded the cluster
		return "", nil
	case m.storage.used: // it must not wait, as the others may need its vote
		if member, _ := m.askPeers(ctx, others); member != "" {
			return member, nil
		}
		return others[0], nil
	case belongs: // it never finished joining, and must not tell others that there is no cluster
		return m.awaitPeers(ctx, others, false)
	}

	// A port without a cluster tells every caller so.
	port, err := transport.Listen(transport.PortConfig{Token: m.config.Token, Master: m.storage.id, Listen: m.config.Listen, Log: m.config.Log})
	if err != nil {
		return "", err
	}
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer port.Close()
	serving.Go(func() { port.Serve(ctx) })
	return m.awaitPeers(ctx, others, m.config.Peers[0] == m.config.ownAddress())
}

func (m *Master) awaitPeers(ctx context.Context, others []wire.Address, mayFound bool) (wire.Address, error) {
	var logged string
	for {
		member, failures := m.askPeers(ctx, others)
		if member != "" {
			return member, nil
		} else if len(failures) == 0 && mayFound {
			m.config.Log.Info("no peer has a cluster, so this master founds one")
			return "", nil
		}
		reason := strings.Join(failures, "; ")
		if reason == "" {
			reason = "no peer has a cluster yet"
		}
		if reason != logged && ctx.Err() == nil {
			logged = reason
			m.config.Log.Warn("waiting for the other masters", "reason", reason)
		}
		if err := wait.Sleep(ctx, askPeersInterval); err != nil {
			return "", err
		}
	}
}

// askPeers returns the first peer that has a cluster, or else the errors of those that did not say that they have none.
func (m *Master) askPeers(ctx context.Context, peers []wire.Address) (member wire.Address, failures []string) {
	for i, answer := range probeAll(ctx, transport.NewDialer(m.config.Token, ""), peers) {
		if answer.err == nil {
			answer.err = checkTakesMasters(answer.node)
		}
		if answer.err == nil {
			return peers[i], nil
		} else if !errors.Is(answer.err, wire.ErrNoCluster) {
			failures = append(failures, answer.err.Error())
		}
	}
	return "", failures
}

package master

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"mrw/wire"
	"mrw/wire/transport"
)

// peerTimeout is how long a start waits for peers that are silent.
const peerTimeout = 3 * time.Second

// foundNodes describes the nodes of a cluster that answer.
type foundNodes struct {
	generations []wire.Generation // one for each node
	master      error             // says which is a master, or may be one; nil if none is
}

// findNodes probes the peers, and then the masters that those know of. It tells them no generation.
// Isolated nodes do not count, as they are not the cluster's. A master that asks is isolated, and so does not find itself.
func findNodes(ctx context.Context, token transport.Token, cluster wire.ClusterID, peers []wire.Address) (found foundNodes, _ error) {
	dialer, known := transport.NewDialer(token, cluster), wire.Distinct(peers)
	for asked, round := 0, 0; round < 2; round++ {
		addresses := known[asked:]
		asked = len(known)
		for _, answer := range probeAll(ctx, dialer, addresses) {
			switch {
			case errors.Is(answer.err, wire.ErrVersion):
				found.master = fmt.Errorf("the cluster may still have a master (%w)", answer.err)
			case answer.err == nil && answer.node.Generation != wire.Isolated:
				if answer.node.Master != "" {
					found.master = fmt.Errorf("the cluster still has a master, at %s", answer.node.RemoteAddr())
				}
				found.generations = append(found.generations, answer.node.Generation)
				known = wire.Distinct(known, answer.node.Masters)
			}
		}
	}
	return found, context.Cause(ctx)
}

type probeAnswer struct {
	node *transport.Conn
	err  error
}

// probeAll returns the answers in the order of the addresses.
func probeAll(ctx context.Context, dialer *transport.Dialer, addresses []wire.Address) []probeAnswer {
	ctx, cancel := context.WithTimeout(ctx, peerTimeout)
	defer cancel()
	answers := make([]probeAnswer, len(addresses))
	var asking sync.WaitGroup
	for i, address := range addresses {
		asking.Go(func() { answers[i].node, answers[i].err = dialer.Probe(ctx, address) })
	}
	asking.Wait()
	return answers
}

// Package gossip tells each node who the members of its cluster are.
package gossip

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"

	"mrw/wire"
	"mrw/wire/transport"
)

// Gossip knows who is in the cluster, and what each member says of itself.
type Gossip struct {
	list    *memberlist.Memberlist
	members *members
	dialer  *transport.Dialer
	self    string
}

// Start announces self on the port, which must not be serving yet.
func Start(port *transport.Port, self wire.Node) (*Gossip, error) {
	known := &members{nodes: map[wire.BootID]wire.Node{}, changed: make(chan wire.None)}
	if err := known.setSelf(self); err != nil {
		return nil, err
	}
	config := memberlist.DefaultLANConfig()
	config.Name = string(self.Boot) // a restarted node is a new member, wherever it listens
	config.SecretKey = port.Config.Token.Derive("gossip " + string(port.Config.Cluster))
	config.Transport = newPortTransport(port, known)
	config.Delegate, config.Events = known, known
	config.EnableCompression = false           // metadata is small, and LZW's tables are not
	config.PushPullInterval = 10 * time.Second // all the news there is where UDP is blocked
	config.Logger = slog.NewLogLogger(port.Config.Log.Handler(), slog.LevelDebug)
	list, err := memberlist.Create(config)
	if err != nil {
		return nil, fmt.Errorf("cannot advertise %s: %w", port.Address, err)
	}
	return &Gossip{list, known, port.Dialer, config.Name}, nil
}

// Join swaps member lists with the node at the far end of conn. It needs no UDP.
func (g *Gossip) Join(conn *transport.Conn) error {
	_, err := g.list.Join([]string{conn.RemoteAddr().String()})
	return err
}

// Announce makes sure that the node at the far end of conn counts this one as alive. If it has
// declared this one dead, the first swap tells this one so, and the second carries the refutation.
func (g *Gossip) Announce(conn *transport.Conn) error {
	if err := g.Join(conn); err != nil {
		return err
	}
	return g.Join(conn)
}

// Update changes what gossip tells of this node.
func (g *Gossip) Update(self wire.Node) error {
	if err := g.members.setSelf(self); err != nil {
		return err
	}
	_ = g.list.UpdateNode(time.Nanosecond) // the error only says that its broadcast is still under way
	return nil
}

// Member returns a node that is believed alive, and a channel that is closed when that may have changed.
func (g *Gossip) Member(boot wire.BootID) (node wire.Node, isMember bool, changed <-chan wire.None) {
	g.members.mu.Lock()
	defer g.members.mu.Unlock()
	node, isMember = g.members.nodes[boot]
	return node, isMember, g.members.changed
}

// Seek joins the nodes at those addresses that no member has, if they are there.
func (g *Gossip) Seek(ctx context.Context, addresses ...wire.Address) {
	var known []wire.Address
	for _, node := range g.Members() {
		known = append(known, node.Address)
	}
	var seeking sync.WaitGroup
	for _, address := range wire.Distinct(known, addresses)[len(wire.Distinct(known)):] {
		seeking.Go(func() {
			if conn, err := g.dialer.Probe(ctx, address); err == nil {
				_ = g.Join(conn) // it has just gone
			}
		})
	}
	seeking.Wait()
}

// Masters lists the addresses of the masters believed alive.
func (g *Gossip) Masters() (addresses []wire.Address) {
	for _, node := range g.Members() {
		if node.IsMaster() {
			addresses = append(addresses, node.Address)
		}
	}
	return addresses
}

// Others lists the addresses of the other nodes believed alive, the masters first.
func (g *Gossip) Others() []wire.Address {
	var masters, workers []wire.Address
	for _, node := range g.Members() {
		switch {
		case string(node.Boot) == g.self:
		case node.IsMaster():
			masters = append(masters, node.Address)
		default:
			workers = append(workers, node.Address)
		}
	}
	return append(masters, workers...)
}

// Members lists the nodes believed alive, this one included, by name.
func (g *Gossip) Members() []wire.Node {
	g.members.mu.Lock()
	defer g.members.mu.Unlock()
	return slices.SortedFunc(maps.Values(g.members.nodes), func(a, b wire.Node) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Boot, b.Boot))
	})
}

// Stop ends gossip without telling the other members, so leaving takes the same path as a crash.
func (g *Gossip) Stop() { _ = g.list.Shutdown() }

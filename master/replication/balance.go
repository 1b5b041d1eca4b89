package replication

import (
	"cmp"
	"slices"
	"time"

	"mrw/wire"
)

// Balancing moves replicas until every worker has its share. A move is a copy and then the deletion of an excess
// replica, so a block never has fewer replicas than before, nor are they less far apart.

type balancer struct {
	incoming, outgoing map[*node]int64 // the bytes of the moves that are planned or under way
	nextPlan           time.Time
	droppedPlans       int
	result             wire.BalanceResult // of the last plan
}

type move struct {
	block  *block
	from   *node
	length int64
}

func (b *balancer) count(from, to *node, bytes int64) {
	if b.incoming == nil {
		b.incoming, b.outgoing = map[*node]int64{}, map[*node]int64{}
	}
	addTo(b.incoming, to, bytes)
	addTo(b.outgoing, from, bytes)
}

// movingBytes adds up the moves that are planned or under way.
func (b *balancer) movingBytes() (total int64) {
	for _, bytes := range b.incoming {
		total += bytes
	}
	return total
}

func addTo(bytesOf map[*node]int64, n *node, bytes int64) {
	if bytesOf[n] += bytes; bytesOf[n] == 0 {
		delete(bytesOf, n)
	}
}

const (
	// movesPerNode leaves half of a node's copies to repair. The worker also bounds their rate.
	movesPerNode = copiesPerNode / 2
	planInterval = 10 * time.Second
	// pausePerBlock keeps a leader from looking through many blocks again and again, when none of them can move.
	pausePerBlock = time.Millisecond
)

// Balance must be called after each tick, unless blocks are to stay where they are. It yields.
func (m *Map) Balance(now time.Time) {
	if len(m.balancer.incoming) == 0 && !now.Before(m.balancer.nextPlan) && m.mayBalance() {
		dropped := m.balancer.droppedPlans
		moves, examined := m.planMoves()
		if m.balancer.droppedPlans != dropped {
			return
		}
		m.balancer.nextPlan = now.Add(planInterval + time.Duration(examined)*pausePerBlock)
		m.balancer.result = m.resultOf(moves)
		for to, planned := range moves {
			to.moves = planned
			for _, each := range planned {
				m.balancer.count(each.from, to, each.length)
			}
		}
	}
	for _, n := range m.nodeList {
		m.startMoves(n)
	}
}

// mayBalance lets repair come first. With a stale namespace, the replica that a move replaces would not be deleted.
func (m *Map) mayBalance() bool {
	return !m.NamespaceMayBeStale() && !m.rescanDue && !slices.ContainsFunc(m.copyQueues[:], func(q blockQueue) bool { return !q.empty() })
}

// dropPlan leaves only the moves that are under way, and has the next tick after those plan again.
func (m *Map) dropPlan() {
	m.balancer = balancer{droppedPlans: m.balancer.droppedPlans + 1}
	for _, n := range m.nodeList {
		n.moves = nil
		for _, b := range n.incomingCopies {
			if b.copy.replaces != nil {
				m.balancer.count(b.copy.replaces, n, n.room.expected[b.id])
			}
		}
	}
}

// startMoves passes over the planned moves that can no longer be made.
func (m *Map) startMoves(to *node) {
	for passed := 0; len(to.moves) > 0 && len(to.incomingCopies) < movesPerNode && passed < blocksPerYield && m.mayBalance(); to.moves = to.moves[1:] {
		next := to.moves[0]
		if !m.isSettled(next.block) || !canMove(next.block, next.from, to) || to.space.Free-to.room.expectedBytes < next.length {
			m.balancer.count(next.from, to, -next.length)
			passed++
			continue
		}
		wanted := m.fileOf(next.block.id).Block(next.block.id.Index)
		if !to.backoffUntil.IsZero() || !m.orderCopy(next.block, wanted, transfer{to: to, replaces: next.from}, movesPerNode) {
			return
		}
	}
}

// isSettled reports whether a block of a file has just the replicas that it should, and nothing is being done about it.
func (m *Map) isSettled(b *block) bool {
	_, file := m.ns.BlockState(b.id)
	return file != nil && m.blocks.find(b.id) == b && b.copy == nil && len(b.replicas) == file.Replicas && len(b.intactHolders().live) == file.Replicas
}

// canMove reports whether a settled block would be as well spread with a replica on to in place of from.
func canMove(b *block, from, to *node) bool {
	if b.on(from) == nil || b.on(to) != nil {
		return false
	}
	holders := b.intactHolders().live
	before, after := spreadOf(holders), spreadOf(append(without(holders, from), to))
	return after.racks >= before.racks && after.machines >= before.machines
}

func sortedBy(nodes []*node, key func(*node) int64) []*node {
	return slices.SortedStableFunc(slices.Values(nodes), func(a, b *node) int { return cmp.Compare(key(a), key(b)) })
}

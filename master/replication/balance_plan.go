package replication

import (
	"cmp"
	"slices"
)

// fillLimit is how much of its capacity balancing may give a worker, unless the whole cluster is fuller than that.
const fillLimit = 0.75

// Balancing starts when two workers' surpluses differ by 1/startDivisor of the mean share, and goes on to 1/stopDivisor.
const startDivisor, stopDivisor = 16, 64

// nodeBalance is how far a node is from its share, while a plan is being made.
type nodeBalance struct {
	*node
	surplus   int64    // over its share, after the moves so far
	allowance int64    // that it can still take
	untried   []*block // of its own, once they have been listed
	listed    bool
}

func (n *node) held() int64     { return n.space.Used - n.room.deleting }
func (n *node) capacity() int64 { return n.space.Used + n.space.Free }

// balancesOf gives every node the same share, as far as small ones can take it. Even shares, unlike even percentages,
// give every worker as many local maps.
func balancesOf(nodes []*node) (all []*nodeBalance, meanShare int64) {
	var total, capacity int64
	for _, n := range nodes {
		total, capacity = total+n.held(), capacity+n.capacity()
	}
	if total <= 0 {
		return nil, 0
	}
	fill, left := max(fillLimit, float64(total)/float64(capacity)), total
	for i, n := range sortedBy(nodes, (*node).capacity) {
		most := int64(fill * float64(n.capacity()))
		share := min(left/int64(len(nodes)-i), most)
		left -= share
		all = append(all, &nodeBalance{node: n, surplus: n.held() - share, allowance: most - n.held()})
	}
	return all, total / int64(len(nodes))
}

// planMoves returns the moves to each node, and how many blocks it has looked at. It always takes from the node with the
// greatest surplus, for the one with the least that may have the block. Every move narrows the gap between its two
// nodes, so no block moves back. It yields.
func (m *Map) planMoves() (moves map[*node][]move, examined int) {
	all, meanShare := balancesOf(m.where((*node).writable))
	bySurplus := func(a, b *nodeBalance) int { return cmp.Compare(a.surplus, b.surplus) }
	if slices.SortStableFunc(all, bySurplus); len(all) < 2 || all[len(all)-1].surplus-all[0].surplus <= meanShare/startDivisor {
		return nil, 0
	}
	moves = map[*node][]move{}
	planned := map[*block]bool{}
	for {
		from := m.nextSource(all, meanShare/stopDivisor)
		if from == nil {
			return moves, examined
		}
		b := from.untried[0]
		from.untried, examined = from.untried[1:], examined+1
		if m.step(); planned[b] || !m.isSettled(b) {
			continue
		}
		length := b.replicas[0].length
		for _, to := range all {
			if from.surplus-to.surplus <= max(length, meanShare/stopDivisor) {
				break
			} else if to.allowance >= length && canMove(b, from.node, to.node) {
				moves[to.node], planned[b] = append(moves[to.node], move{b, from.node, length}), true
				from.surplus, from.allowance = from.surplus-length, from.allowance+length
				to.surplus, to.allowance = to.surplus+length, to.allowance-length
				slices.SortStableFunc(all, bySurplus)
				break
			}
		}
	}
}

// nextSource returns the node with the greatest surplus that has a block to try, unless that is within a gap of the
// least. It yields.
func (m *Map) nextSource(all []*nodeBalance, gap int64) *nodeBalance {
	for _, a := range slices.Backward(all) {
		if a.surplus-all[0].surplus <= gap {
			break
		}
		if !a.listed {
			a.listed = true
			for b := range a.blocks {
				a.untried = append(a.untried, b)
				m.step()
			}
		}
		if len(a.untried) > 0 {
			return a
		}
	}
	return nil
}

package replication

import (
	"slices"
	"time"

	"mrw/wire"
)

// LookAgain has the next tick plan anew. A plan that is being made does not count, as it may have missed something.
func (m *Map) LookAgain() {
	m.balancer.result = wire.NotBalanced
	m.balancer.droppedPlans++
	m.balancer.nextPlan = time.Time{}
}

// Balancing says how far balancing is. Someone is waiting for it, so the next plan follows the last move with no pause.
func (m *Map) Balancing() wire.Balancing {
	status := wire.Balancing{Result: m.balancer.result, WaitsFor: m.balancingWaitsFor(), Foreign: m.foreign, Bytes: m.balancer.movingBytes()}
	if status.Result == wire.NotBalanced && status.WaitsFor == "" {
		m.balancer.nextPlan = time.Time{}
	}
	return status
}

// AwaitsWorkers reports whether workers may have yet to report to a new leader.
func (m *Map) AwaitsWorkers() bool { return !m.delayPassed }

// balancingWaitsFor says why blocks may yet move although a plan has no moves, or returns "".
func (m *Map) balancingWaitsFor() string {
	isRepair := func(b *block) bool { return b.copy != nil && b.copy.replaces == nil }
	switch {
	case !m.delayPassed || len(m.joining) > 0:
		return "workers to report their blocks"
	case slices.ContainsFunc(m.nodeList, func(n *node) bool { return n.state == away }):
		return "a worker that is away"
	case !slices.ContainsFunc(m.nodeList, (*node).writable):
		return "a worker to join"
	case !m.mayBalance() || slices.ContainsFunc(m.nodeList, func(n *node) bool { return slices.ContainsFunc(n.incomingCopies, isRepair) }):
		return "repairs, which come first"
	}
	return ""
}

// resultOf judges a plan. planMoves returns nil if the workers are even.
func (m *Map) resultOf(moves map[*node][]move) wire.BalanceResult {
	switch {
	case len(moves) > 0 || m.balancingWaitsFor() != "":
		return wire.NotBalanced
	case moves != nil:
		return wire.NothingCanMove
	}
	return wire.Balanced
}

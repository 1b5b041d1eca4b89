package replication

import (
	"slices"
	"time"

	"mrw/wire"
)

// Report takes an incremental block report from a worker that has joined.
func (m *Map) Report(now time.Time, worker wire.WorkerID, report wire.BlockReport) {
	n := m.nodes[worker]
	m.rescanDue = m.rescanDue || n.space.Free < wire.MaxBlockSize && report.Space.Free > n.space.Free
	n.space = report.Space
	switch {
	case report.Stored != nil && hasValidIndex(report.Stored.ID):
		replaced := m.endCopy(n, report.Stored.ID)
		m.checkAfterMove(m.addReplica(n, *report.Stored), replaced)
		m.startMoves(n)
	case report.CopyFailed != nil:
		if needed := n.roomFor(n.room.expected[*report.CopyFailed]); n.space.Free < needed { // which may be why
			m.askForRoom(n, needed)
		}
		m.endCopy(n, *report.CopyFailed)
		b := m.blocks.find(*report.CopyFailed)
		if b != nil && report.Unrecoverable && len(b.intactHolders().live) == 0 {
			b.unrecoverable = true
		} else {
			n.backoffUntil = now.Add(copyBackoff)
		}
		m.checkReplication(b)
	case report.Gone != nil:
		if b := m.blocks.find(*report.Gone); b != nil {
			m.dropReplica(n, b)
			m.checkReplication(b)
		}
	case report.Corrupt != nil:
		if b := m.blocks.find(*report.Corrupt); b != nil && b.on(n) != nil && b.on(n).state == intact {
			b.on(n).state = corrupt
			m.Suspect(b.id) // what has damaged one may have damaged the others
			m.checkReplication(b)
		}
	}
}

// Recheck checks the replication of files that the namespace has changed. It yields.
func (m *Map) Recheck(files ...wire.FileID) {
	for _, id := range files {
		if !m.ns.Uploading(id) {
			delete(m.uploads, id)
		}
		for _, b := range slices.Clone(m.blocks.of(id)) {
			m.checkReplication(b)
			m.step()
		}
	}
}

// Suspect tells the holders of a block to verify it. A reader's report alone marks no replica as corrupt.
func (m *Map) Suspect(id wire.BlockID) {
	if b := m.blocks.find(id); b != nil {
		for _, r := range b.replicas {
			if r.node.state == alive && r.state == intact {
				m.send(r.node, wire.BlockCommand{Verify: &b.id})
			}
		}
	}
}

// reportGrace is enough for the workers that are up, which try twice a second, to find a new leader.
const reportGrace = 3 * time.Second

// Tick must be called about once a second. It yields.
func (m *Map) Tick(now time.Time) {
	if !m.gracePassed && now.Sub(m.started) >= reportGrace && len(m.joining) == 0 {
		m.gracePassed, m.rescanDue = true, true
	}
	if !m.delayPassed && now.Sub(m.started) >= m.delay {
		m.gracePassed, m.delayPassed, m.rescanDue = true, true, true
	}
	for _, n := range m.nodeList {
		m.reviewRoom(n)
		if !n.backoffUntil.IsZero() && !now.Before(n.backoffUntil) {
			n.backoffUntil, m.rescanDue = time.Time{}, true
		}
		if n.state == away && !n.inMaintenance && now.Sub(n.awaySince) >= m.delay {
			m.lose(n)
			m.rescanDue = true
		}
	}
	if m.rescanDue && m.gracePassed {
		m.rescanDue = false
		for id := range m.blocks.uploads() { // whatever calls for another rescan meanwhile sets rescanDue again
			m.Recheck(id)
		}
		m.trimLastHeld()
	}
	for m.startCopies() {
		m.yield(func() {})
	}
	m.dropLost()
}

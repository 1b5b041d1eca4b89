package replication

import (
	"slices"

	"mrw/wire"
)

// Drain starts copying a worker's blocks elsewhere, unless it fails. It returns how many
// would have fewer replicas than they can have if the worker left now. It yields.
func (m *Map) Drain(worker wire.WorkerID) (unsafe int, err error) {
	n := m.nodes[worker]
	if n == nil {
		return 0, nil
	}
	wasDraining := n.draining
	n.draining = true // before the count, so that the worker gets no new block during it
	if unsafe, err = m.countUnsafe(n); err != nil {
		n.draining = false
	}
	if n.draining != wasDraining {
		m.rescanDue = true
		m.workersChanged()
	}
	return unsafe, err
}

// CancelDrain makes a worker's replicas count again.
func (m *Map) CancelDrain(worker wire.WorkerID) {
	if n := m.nodes[worker]; n != nil && n.draining {
		n.draining, m.rescanDue = false, true
		m.workersChanged()
	}
}

func (m *Map) countUnsafe(n *node) (unsafe int, err error) {
	for b := range n.blocks {
		isOther := func(other *node) bool { return other != n && other.writable() }
		file := m.fileOf(b.id)
		if file == nil && m.ns.Uploading(b.id.File) && slices.ContainsFunc(m.nodeList, isOther) {
			unsafe++
		} else if file != nil && b.on(n).state == intact {
			holders, length := b.intactHolders(), file.Block(b.id.Index).Length
			elsewhere := without(holders.live, n)
			canTake := func(other *node) bool {
				return isOther(other) && !slices.Contains(elsewhere, other) && (other.space.Free >= length || m.askForRoom(other, other.roomFor(length)))
			}
			if kept := len(elsewhere) + holders.inMaintenance; kept < file.Replicas && slices.ContainsFunc(m.nodeList, canTake) {
				unsafe++
			} else if kept == 0 {
				err = wire.Errorf(wire.ErrFull, "worker %s has the only copy of a block, and no other worker has room for it", n.Name)
			}
		}
		m.step()
	}
	if n.state != alive || !n.draining {
		unsafe = max(unsafe, 1) // it may have blocks that were not counted
	}
	return unsafe, err
}

// SetMaintenance says whether a worker is out for a reboot. It then gets no new blocks, and however long it is away,
// its replicas are not made again. They never justify a deletion.
func (m *Map) SetMaintenance(worker wire.WorkerID, isOut bool) {
	if m.maintenance[worker] == isOut {
		return
	}
	if delete(m.maintenance, worker); isOut {
		m.maintenance[worker] = true
	}
	if n := m.nodes[worker]; n != nil {
		n.inMaintenance = isOut
	}
	m.rescanDue = true
	m.workersChanged()
}

// unreportedInMaintenance counts the workers in maintenance that left before this leader began. They may have any block.
func (m *Map) unreportedInMaintenance() (count int) {
	for worker := range m.maintenance {
		if m.nodes[worker] == nil {
			count++
		}
	}
	return count
}

// SoleReplicas counts the blocks of a worker in maintenance that cannot be read while it is down. It yields.
func (m *Map) SoleReplicas(worker wire.WorkerID) (count int) {
	if n := m.nodes[worker]; n != nil {
		for b := range n.blocks {
			if m.fileOf(b.id) != nil && len(b.intactHolders().live) == 0 {
				count++
			}
			m.step()
		}
	}
	return count
}

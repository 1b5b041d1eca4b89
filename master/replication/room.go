package replication

import (
	"slices"

	"mrw/master/namespace"
	"mrw/wire"
)

// The trash gives way to whatever needs its space: a write, a repair, a drain, or a job's own files. Each of those asks
// for room on some workers. Only items that have blocks there are purged, the oldest first, and only as many as are needed.

// room is what is about to change a node's free space.
type room struct {
	expected      map[wire.BlockID]int64 // the most that each block on its way here can take
	expectedBytes int64
	deleting      int64 // bytes that it has been told to delete
	idleTicks     int   // since it last deleted any of them
	wanted        int64 // the free space that has been asked for
	// trashSeen is the newest item of the trash such that neither it nor an older one has a block here.
	trashSeen wire.TrashID
}

func (r *room) expect(b wire.Block) {
	if r.arrived(b.ID); r.expected == nil {
		r.expected = map[wire.BlockID]int64{}
	}
	r.expected[b.ID], r.expectedBytes = b.Length, r.expectedBytes+b.Length
}

// arrived stops expecting a block, and returns the bytes that were expected.
func (r *room) arrived(id wire.BlockID) int64 {
	length := r.expected[id]
	r.expectedBytes -= length
	delete(r.expected, id)
	return length
}

// maxDeletionTicks is how many ticks a node may go without deleting what it should, before nobody waits for that.
const maxDeletionTicks = 10

func (r *room) comingFree() int64 {
	if r.idleTicks > maxDeletionTicks {
		return 0
	}
	return r.deleting
}

// reviewRoom is called at each tick. It drops the blocks that their writers have given up, or have sent elsewhere.
func (m *Map) reviewRoom(n *node) {
	if n.room.deleting > 0 {
		n.room.idleTicks++
	}
	for id := range n.room.expected {
		isCopy := slices.ContainsFunc(n.incomingCopies, func(b *block) bool { return b.id == id })
		if !isCopy && (!m.ns.Uploading(id.File) || m.fileOf(id) != nil) {
			n.room.arrived(id)
		}
	}
}

// askForRoom asks that a node have so much free space beyond the blocks on their way. It reports whether some may come.
func (m *Map) askForRoom(n *node, bytes int64) bool {
	mayHaveTrash := n.room.trashSeen < m.ns.NewestTrashed()
	if mayHaveTrash {
		n.room.wanted = max(n.room.wanted, bytes)
	}
	return mayHaveTrash || n.room.comingFree() > 0 || m.ns.Reclaiming()
}

// askAnyForRoom asks up to count of the nodes to make room for a block, those that lack least first. It reports whether any may get room.
func (m *Map) askAnyForRoom(nodes []*node, count int, length int64) bool {
	asked := 0
	for _, n := range sortedBy(nodes, func(n *node) int64 { return -n.freeSoon() }) {
		if asked < count && m.askForRoom(n, n.roomFor(length)) {
			asked++
		}
	}
	return asked > 0
}

// roomFor is how much free space makes sure that one of a node's disks can take a block.
func (n *node) roomFor(length int64) int64 {
	if n.space.Limited {
		return length
	}
	return length * int64(max(n.space.Disks, 1))
}

func (n *node) freeSoon() int64 { return n.space.Free - n.room.expectedBytes + n.room.comingFree() }

// ErrMakingRoom tells a writer to try again.
var ErrMakingRoom = wire.Errorf(wire.ErrAway, "removed files are being deleted, to make room")

// awaitRoom holds a block back if too few workers have room for it, and removed files take up theirs.
func (m *Map) awaitRoom(request wire.PlaceRequest, willing []*node) error {
	for _, n := range m.nodeList {
		n.room.arrived(request.Block.ID) // an earlier pipeline has failed
	}
	lacksRoom := func(n *node) bool { return n.space.Free-n.room.expectedBytes < n.roomFor(request.Block.Length) }
	lacking := request.Copies - len(willing) + len(filter(willing, lacksRoom))
	if lacking > 0 && m.askAnyForRoom(m.where(func(n *node) bool { return n.writable() && lacksRoom(n) }), lacking, request.Block.Length) {
		return ErrMakingRoom
	}
	return nil
}

// scratchRoom is the least that is asked for an attempt that has filled a disk.
const scratchRoom = 1 << 30

// AskForMoreScratchRoom is for a worker on which an attempt has filled a disk. Its files are gone by now, so the free
// space does not show that. Nobody knows how much it needs, so each failure doubles the room.
// No room is made before a failure, because most jobs fit in what is free, and a purge cannot be undone.
func (m *Map) AskForMoreScratchRoom(worker wire.WorkerID) {
	if n := m.nodes[worker]; n != nil {
		m.askForRoom(n, n.space.Free+max(n.space.Free, scratchRoom))
	}
}

// TrashToPurge returns up to limit items whose purging gives the room that has been asked for. It yields. It must not be
// called again until they have been purged.
func (m *Map) TrashToPurge(limit int) (ids []wire.TrashID) {
	if !m.delayPassed || m.ns.Reclaiming() { // it would not show yet how much has been freed
		return nil
	}
	lacks, seen := map[*node]int64{}, m.ns.NewestTrashed()
	for _, n := range m.nodeList {
		if n.room.wanted > 0 && n.room.wanted > n.freeSoon() {
			lacks[n], seen = n.room.wanted-n.freeSoon(), min(seen, n.room.trashSeen)
		}
		n.room.wanted = 0
	}
	if len(lacks) == 0 {
		return nil
	}
	trash := m.ns.Trash()
	for item := range trash.After(seen) {
		if m.subtractItem(lacks, trash, item) {
			ids = append(ids, item.ID)
		}
		for n, bytes := range lacks {
			if n.room.trashSeen = max(n.room.trashSeen, item.ID); bytes <= 0 {
				delete(lacks, n)
			}
		}
		if len(lacks) == 0 || len(ids) == limit {
			break
		}
	}
	m.rescanDue = m.rescanDue || len(lacks) > 0 // so that a repair asks another node
	return ids
}

// subtractItem takes an item's replicas from what nodes lack, and reports whether it has any on them. It yields.
func (m *Map) subtractItem(lacks map[*node]int64, trash namespace.Trash, item namespace.Trashed) (helps bool) {
	for file := range trash.Files(item) {
		for index := range file.BlockCount() {
			if b := m.blocks.find(file.Block(index).ID); b != nil {
				for _, r := range b.replicas {
					if _, isShort := lacks[r.node]; isShort && r.state != deleting {
						lacks[r.node], helps = lacks[r.node]-r.length, true
					}
				}
			}
			m.step()
		}
		m.step() // it may have no block
	}
	return helps
}

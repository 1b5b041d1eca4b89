package replication

import "mrw/wire"

// Health looks at every block of every file that is not in the trash. It yields.
func (m *Map) Health() wire.StoreHealth {
	health := wire.StoreHealth{Files: m.ns.FileCount(), Foreign: m.foreign, MovingBytes: m.balancer.movingBytes()}
	trashed := map[wire.FileID]bool{} // by upload
	if m.ns.NewestTrashed() != 0 {
		trash := m.ns.Trash()
		m.yield(func() {
			for item := range trash.After(0) {
				for file := range trash.Files(item) {
					health.Files, health.TrashBytes, trashed[file.ID] = health.Files-1, health.TrashBytes+file.Size, true
					for _, extent := range file.Extents {
						trashed[extent.Upload] = true
					}
				}
			}
		})
	}
	for file := range m.ns.Committed() {
		if m.step(); trashed[file.ID] {
			continue
		}
		health.Bytes += file.Size
		health.Blocks += file.BlockCount()
		for index := range file.BlockCount() {
			var live int
			if b := m.blocks.find(file.Block(index).ID); b != nil {
				for _, r := range b.replicas {
					if r.node.state == alive && r.state == intact {
						live++
					}
				}
			}
			if live == 0 {
				health.Missing++
			} else if live < file.Replicas {
				health.UnderReplicated++
			}
			m.step()
		}
	}
	return health
}

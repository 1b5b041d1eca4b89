package replication

import "mrw/wire"

// Health looks at every block of every file.
func (m *Map) Health() wire.StoreHealth {
	health := wire.StoreHealth{Foreign: m.foreign}
	for _, file := range m.ns.Files() {
		health.Files++
		health.Bytes += file.Size
		health.Blocks += file.BlockCount()
		for index := range file.BlockCount() {
			var live int
			if b := m.find(file.Block(index).ID); b != nil {
				for _, r := range b.replicas {
					if r.node.alive && r.state == intact {
						live++
					}
				}
			}
			if live == 0 {
				health.Missing++
			} else if live < file.Replicas {
				health.UnderReplicated++
			}
		}
	}
	return health
}

package wire

import "math/rand/v2"

// Generation orders a cluster's sets of masters. It starts at zero, and rises with each
// restore or recovery, which raft knows nothing of. Nodes tell each other the newest that
// they know in every handshake, so a master that has been replaced hears of it before a
// worker of its successor would obey it.
type Generation int64

// Isolated is the generation of a restored or recovered master that has not replaced the former masters,
// and of the new workers that join it. It is below every other, so none of those nodes can depose a master.
const Isolated Generation = -1

// Next returns a later generation. The step is random, so that two restores of one backup get different ones.
func (g Generation) Next() Generation { return max(g, 0) + 1 + rand.N[Generation](1<<32) }

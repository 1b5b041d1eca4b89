package namespace

import (
	"slices"
	"strings"

	"mrw/wire"
)

// Moves collects the new names of what is moved within a folder. Work that goes through the folder in pages needs them,
// because a file may move from a page that is still to come to one that is done. It is not part of the stored state.
type Moves struct {
	prefix string
	names  []string
}

// WatchMoves starts to collect the moves within a folder, until [Namespace.StopWatching].
func (ns *Namespace) WatchMoves(folder string) *Moves {
	moves := &Moves{prefix: strings.TrimSuffix(folder, "/") + "/"}
	ns.watches = append(ns.watches, moves)
	return moves
}

// StopWatching ends [Namespace.WatchMoves].
func (ns *Namespace) StopWatching(moves *Moves) {
	ns.watches = slices.DeleteFunc(ns.watches, func(each *Moves) bool { return each == moves })
}

// Take returns the names that have been collected since the last call. Some may have moved on, or gone.
func (m *Moves) Take() (names []string) {
	names, m.names = m.names, nil
	return names
}

func (ns *Namespace) noteMove(move wire.Rename) {
	for _, m := range ns.watches {
		if strings.HasPrefix(move.From, m.prefix) && strings.HasPrefix(move.To, m.prefix) {
			m.names = append(m.names, move.To)
		}
	}
}

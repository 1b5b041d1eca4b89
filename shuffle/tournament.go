package shuffle

import (
	"bytes"
	"math"
)

// tournament merges sorted segments with a tree of losers. Node i, from 1, keeps
// the loser of the match between the winners of nodes 2i and 2i+1, and cursor c
// is the leaf len(cursors)+c. Replacing the winner replays one path to the root.
type tournament struct {
	cursors  []cursor
	losers   []player
	winner   player
	started  bool
	repeated bool // the pair is known to have the key of the one before
	err      error
}

// player carries its key's prefix, which decides most matches on its own.
type player struct {
	prefix prefix
	cursor int
}

// exhausted loses to every real prefix, whose last byte is at most 8.
const exhausted prefix = math.MaxUint64

func newTournament(segments []segment, memory Memory) *tournament {
	t := &tournament{cursors: make([]cursor, len(segments)), losers: make([]player, len(segments))}
	for i := range segments {
		t.cursors[i].open(&segments[i], memory.Take(segments[i].bufferSize()))
	}
	return t
}

// next moves to the next pair and returns the cursor that holds it, or nil at
// the end or after an error.
func (t *tournament) next() *cursor {
	switch {
	case len(t.cursors) == 0:
		return nil
	case !t.started:
		t.started, t.winner = true, t.play(1)
	default:
		c := &t.cursors[t.winner.cursor]
		last, lastStays := c.key, len(c.block) > 0
		winner := t.advance(t.winner.cursor)
		if t.repeated = lastStays && winner.prefix == t.winner.prefix && (!winner.prefix.truncated() || bytes.Equal(last, c.key)); t.repeated {
			return c // it would win every match again
		}
		for node := (len(t.cursors) + winner.cursor) / 2; node > 0; node /= 2 {
			rival := t.losers[node]
			upset := rival.prefix < winner.prefix
			if rival.prefix == winner.prefix {
				upset = t.winsTie(rival, winner)
			}
			loser := rival
			if upset { // assignments alone, which compile without a branch to mispredict
				loser, winner = winner, rival
			}
			t.losers[node] = loser
		}
		t.winner = winner
	}
	if t.winner.prefix == exhausted || t.err != nil {
		return nil
	}
	return &t.cursors[t.winner.cursor]
}

// play fills the subtree at node and returns its winner.
func (t *tournament) play(node int) player {
	if node >= len(t.cursors) {
		return t.advance(node - len(t.cursors))
	}
	winner, loser := t.play(2*node), t.play(2*node+1)
	if loser.prefix < winner.prefix || loser.prefix == winner.prefix && t.winsTie(loser, winner) {
		winner, loser = loser, winner
	}
	t.losers[node] = loser
	return winner
}

func (t *tournament) winsTie(a, b player) bool {
	if a.prefix.truncated() {
		if order := bytes.Compare(t.cursors[a.cursor].key, t.cursors[b.cursor].key); order != 0 {
			return order < 0
		}
	}
	return a.cursor < b.cursor
}

func (t *tournament) advance(index int) player {
	c := &t.cursors[index]
	if c.next() {
		return player{prefixOf(c.key), index}
	}
	if t.err == nil {
		t.err = c.err
	}
	return player{exhausted, index}
}

// drain passes every pair to sink and closes the tournament.
func (t *tournament) drain(sink func(pair []byte)) error {
	for c := t.next(); c != nil; c = t.next() {
		sink(c.pair)
	}
	return t.close()
}

func (t *tournament) close() error {
	for i := range t.cursors {
		t.cursors[i].close()
	}
	return t.err
}

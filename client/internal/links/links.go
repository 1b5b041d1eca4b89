// Package links finds the machines, and the pairs of them, whose network is far slower than the others'.
//
// A first pass measures a few links of each machine, in a large cluster several at a time. Whatever looks slow is then measured
// again while nothing else is. The best result counts, since load can only make a link look slower.
package links

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
)

// Link is a direction between two machines, which are numbered from zero.
type Link struct{ From, To int }

// Others stands for one end of a link that is slow whichever machine is there.
const Others = -1

// Measure returns a link's bytes per second. From a machine to itself, that is what its processor can do now.
type Measure func(context.Context, Link) (float64, error)

// ErrNoLink is Measure's error for two machines that need not be measured, such as two names for one.
var ErrNoLink = errors.New("no link to measure")

// Slow is a link that stayed slow.
type Slow struct {
	Link
	Rate float64
}

// Result is what [Check] has found.
type Result struct {
	Slow     []Slow
	Typical  float64 // the median of each machine's best link, or zero if there is none
	Measured int     // links
	// Undecided counts the links and machines that could not be measured, or not often enough.
	Undecided int
}

const (
	// A link is slow if it is below both Typical/slowFactor and floorRate. The floor is a third of
	// gigabit Ethernet. Above it, the differences of a short measurement are mostly the processors'.
	slowFactor = 4
	floorRate  = 40e6
	// Up to allPairsLimit machines, the first pass has every link. With more, each has only its two neighbours.
	allPairsLimit = 8
	// Links may share an uplink, so the first pass measures one at a time if that takes at most wantedRounds.
	wantedRounds  = 64
	parallelLinks = 8
	// repeats is how often a slow link is measured again, and maxRepeats how many such measurements there are in all.
	repeats    = 3
	maxRepeats = 120
)

type checker struct {
	measure  Measure
	machines int
	rates    map[Link]float64 // the best so far
	repeated int
	Result
}

// Check measures the links of some machines. Those that are close in the network should have close numbers.
func Check(ctx context.Context, machines int, measure Measure) (Result, error) {
	c := &checker{measure: measure, machines: machines, rates: map[Link]float64{}}
	c.firstPass(ctx)
	c.Typical = c.typical()
	c.explain(ctx)
	c.Measured = len(c.rates)
	slices.SortFunc(c.Slow, func(a, b Slow) int { return compare(a.Link, b.Link) })
	return c.Result, context.Cause(ctx)
}

func compare(a, b Link) int { return cmp.Or(a.From-b.From, a.To-b.To) }

func linksToMeasure(machines int) (links []Link) {
	for distance := 1; distance < machines; distance++ {
		if machines <= allPairsLimit || distance == 1 || distance == machines-1 {
			for from := range machines {
				links = append(links, Link{from, (from + distance) % machines})
			}
		}
	}
	return links
}

// rounds groups the links that are measured at once.
func rounds(links []Link) (all [][]Link) {
	width := min((len(links)+wantedRounds-1)/wantedRounds, parallelLinks)
	for len(links) > 0 {
		var round []Link
		round, links = nextRound(links, width)
		all = append(all, round)
	}
	return all
}

// nextRound takes links that have no machine in common.
func nextRound(links []Link, width int) (round, rest []Link) {
	busy := map[int]bool{}
	for _, link := range links {
		if len(round) == width || busy[link.From] || busy[link.To] {
			rest = append(rest, link)
			continue
		}
		busy[link.From], busy[link.To] = true, true
		round = append(round, link)
	}
	return round, rest
}

func (c *checker) firstPass(ctx context.Context) {
	var mu sync.Mutex
	for _, round := range rounds(linksToMeasure(c.machines)) {
		if ctx.Err() != nil {
			return
		}
		var measuring sync.WaitGroup
		for _, link := range round {
			measuring.Go(func() {
				rate, err := c.measure(ctx, link)
				mu.Lock()
				defer mu.Unlock()
				if err == nil {
					c.rates[link] = rate
				} else if !errors.Is(err, ErrNoLink) {
					c.Undecided++
				}
			})
		}
		measuring.Wait()
	}
}

// typical goes by machines, since a few slow ones have most of a small cluster's links.
func (c *checker) typical() float64 {
	best := map[int]float64{}
	for link, rate := range c.rates {
		best[link.From] = max(best[link.From], rate)
		best[link.To] = max(best[link.To], rate)
	}
	if len(best) == 0 {
		return 0
	}
	return slices.Sorted(maps.Values(best))[len(best)/2]
}

func (c *checker) isSlow(rate float64) bool { return rate < min(c.Typical/slowFactor, floorRate) }

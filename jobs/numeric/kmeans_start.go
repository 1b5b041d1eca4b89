package numeric

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"mrw/jobs"
)

// firstCentres chooses k points that lie far apart, from a sample. The sample goes by
// the points' hashes, so it does not depend on how the input is split.
func firstCentres(d *jobs.Driver, all points, count int64, k int) ([]cluster, error) {
	for share := float64(max(2000, 20*k)) / float64(count); ; share *= 16 { // more, if most points are repeats
		sample := jobs.Map(all.Pairs(), func(_ *jobs.Task, p jobs.Pair[point, jobs.None], emit jobs.Emit[point, jobs.None]) error {
			if p.Key.hash() < share {
				emit(p.Key, jobs.None{})
			}
			return nil
		}).Combine(jobs.First).Reducers(1)

		var distinct []point
		chosen, err := jobs.Reduce(sample, func(_ *jobs.Task, p point, _ iter.Seq[jobs.None], _ jobs.Emit[point, int64]) error {
			distinct = append(distinct, p)
			return nil
		}).Cleanup(func(_ *jobs.Task, emit jobs.Emit[point, int64]) error {
			for _, c := range spreadOut(distinct, min(k, len(distinct))) {
				emit(c.Key, 0)
			}
			return nil
		}).Keep(d)
		if err != nil {
			return nil, err
		}
		if centres, err := chosen.Pairs().Collect(d); err != nil || len(centres) == k {
			return centres, err
		} else if share >= 1 {
			return nil, fmt.Errorf("--k is %d, and the input has only %d different points", k, len(centres))
		}
	}
}

// hash is spread evenly from 0 to 1.
func (p point) hash() float64 {
	var state uint64
	for _, x := range p {
		state = rand.NewPCG(state, math.Float64bits(x)).Uint64()
	}
	return float64(state>>11) / (1 << 53)
}

// spreadOut is greedy k-means++: each next centre is the best of a few points, drawn by
// the square of their distance from the centres so far.
func spreadOut(candidates []point, k int) (centres []cluster) {
	const draws = 8
	random := rand.New(rand.NewPCG(1, 1))
	squares := slices.Repeat([]float64{math.Inf(1)}, len(candidates))
	for range k {
		var best point
		var bestSquares []float64
		for range draws {
			drawn := candidates[drawBy(squares, random)]
			after := make([]float64, len(squares))
			for i, p := range candidates {
				_, square := p.nearest([]cluster{{Key: drawn}})
				after[i] = min(square, squares[i])
			}
			if best == nil || total(after) < total(bestSquares) {
				best, bestSquares = drawn, after
			}
		}
		centres = append(centres, cluster{Key: best})
		squares = bestSquares
	}
	return centres
}

func total(weights []float64) (sum float64) {
	for _, weight := range weights {
		sum += weight
	}
	return sum
}

// drawBy returns an index with a chance in proportion to its weight.
func drawBy(weights []float64, random *rand.Rand) int {
	left := total(weights) * random.Float64()
	for i, weight := range weights {
		left -= weight
		if left < 0 {
			return i
		}
	}
	return random.IntN(len(weights)) // they are infinite, as at the start
}

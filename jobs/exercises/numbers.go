// Package exercises holds the classic first programs of MapReduce. All of them pass
// over blank lines and stray spaces.
package exercises

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"mrw/jobs"
)

// tidyLines maps the lines that are not blank, without the spaces at their ends.
func tidyLines[K, V any](in []jobs.In, mapper func(line string, emit jobs.Emit[K, V]) error) jobs.Mapped[K, V] {
	return jobs.Map(jobs.Lines(in...), func(_ *jobs.Task, line string, emit jobs.Emit[K, V]) error {
		if line = strings.TrimSpace(line); strings.Trim(line, ",;") == "" { // as a spreadsheet saves an empty row
			return nil
		}
		return mapper(line, emit)
	})
}

func parseInteger(text string, bits int) (int64, error) {
	n, err := strconv.ParseInt(text, 10, bits)
	if err != nil {
		return 0, jobs.BadRecord("%q is not an integer of %d bits", text, bits)
	}
	return n, nil
}

// parseColumn reads a line of a table with one column, of integers.
func parseColumn(line string) (int64, error) {
	if strings.ContainsAny(line, `",`) { // a CSV reader for every line would be slow
		if row, err := cells(line, ','); err == nil && len(row) == 1 {
			line = row[0]
		}
	}
	return parseInteger(line, 64)
}

// Max writes the largest of some integers.
var Max = jobs.New("max", "find the largest integer", func(d *jobs.Driver, args jobs.InOut) error {
	return tidyLines(args.In, func(line string, emit jobs.Emit[jobs.None, int64]) error {
		n, err := parseColumn(line)
		if err == nil {
			emit(jobs.None{}, n)
		}
		return err
	}).Fold(jobs.Max).Write(d, args.Out, jobs.Text)
}).Explain("", jobs.Example{Args: []string{"3\n-20\n11\n"}, Output: "11\n"})

type (
	// placed is a number, and its rank within one reducer's range.
	placed struct {
		Range       int
		Rank, Value int64
	}
	ranked struct{ Rank, Value int64 }
)

// Rank writes integers in order, each with its rank. No reducer sees them all, so
// each ranks its own range, and then the sizes of the ranges before it are added.
var Rank = jobs.New("rank", "rank integers from the smallest", func(d *jobs.Driver, args jobs.InOut) error {
	numbers := tidyLines(args.In, func(line string, emit jobs.Emit[int64, int64]) error {
		n, err := parseColumn(line)
		if err == nil {
			emit(n, 1)
		}
		return err
	})
	var rank int64
	inRanges, err := jobs.Reduce(numbers.Combine(jobs.Sum).TotalOrder(), func(t *jobs.Task, n int64, counts iter.Seq[int64], emit jobs.Emit[placed, int64]) error {
		var copies int64
		for count := range counts {
			copies += count
		}
		rank++
		emit(placed{t.Index(), rank, n}, copies)
		return nil
	}).Keep(d)
	if err != nil {
		return err
	}
	before, err := ranksBefore(d, inRanges)
	if err != nil {
		return err
	}

	all := jobs.Map(inRanges.Pairs(), func(_ *jobs.Task, p jobs.Pair[placed, int64], emit jobs.Emit[ranked, int64]) error {
		emit(ranked{before[p.Key.Range] + p.Key.Rank, p.Key.Value}, p.Value)
		return nil
	})
	return jobs.Reduce(all.TotalOrder(), func(_ *jobs.Task, r ranked, counts iter.Seq[int64], emit jobs.Emit[ranked, jobs.None]) error {
		for copies := range counts {
			for range copies {
				emit(r, jobs.None{})
			}
		}
		return nil
	}).Write(d, args.Out, jobs.Text)
}).Explain("Equal numbers share a rank, and the next number has the next rank.", jobs.Example{
	Args: []string{"30\n-5\n30\n41\n"}, Output: "1\t-5\n2\t30\n2\t30\n3\t41\n",
})

// ranksBefore returns, for each range, how many ranks the lower ones take.
func ranksBefore(d *jobs.Driver, inRanges jobs.Dataset[placed, int64]) (map[int]int64, error) {
	sizes, err := jobs.Map(inRanges.Pairs(), func(_ *jobs.Task, p jobs.Pair[placed, int64], emit jobs.Emit[int, int64]) error {
		emit(p.Key.Range, p.Key.Rank)
		return nil
	}).Reducers(1).Fold(jobs.Max).Keep(d)
	if err != nil {
		return nil, err
	}
	before, taken := map[int]int64{}, int64(0)
	return before, sizes.Pairs().Each(d, func(size jobs.Pair[int, int64]) error {
		before[size.Key], taken = taken, taken+size.Value
		return nil
	})
}

// SecondarySort writes pairs of integers by their first, and within that by their second.
var SecondarySort = jobs.New("secondarysort", "sort pairs of integers, in groups by the first", func(d *jobs.Driver, args jobs.InOut) error {
	type pair = jobs.Grouped[int32, int32]
	pairs := tidyLines(args.In, func(line string, emit jobs.Emit[pair, jobs.None]) error {
		fields := append(strings.Fields(line), "0")
		a, errA := parseInteger(fields[0], 32)
		b, errB := parseInteger(fields[1], 32)
		if err := cmp.Or(errA, errB); err != nil {
			return err
		}
		emit(pair{Group: int32(a), Order: int32(b)}, jobs.None{})
		return nil
	}).PartitionBy(func(p pair, reducers int) int {
		hash := int64(127 * p.Group) // Hadoop's, with its overflow
		return int(max(hash, -hash) % int64(reducers))
	})

	return jobs.ReduceGroups(pairs, func(_ *jobs.Task, a int32, bs iter.Seq2[int32, jobs.None], emit jobs.Emit[string, []int32]) error {
		emit(strings.Repeat("-", 48), nil)
		for b := range bs {
			emit(strconv.Itoa(int(a)), []int32{b})
		}
		return nil
	}).Write(d, args.Out, jobs.Text)
}).Explain("A second number that is left out is 0.", jobs.Example{
	Args: []string{"7 20\n7 3\n"}, Output: strings.Repeat("-", 48) + "\n7\t3\n7\t20\n",
})

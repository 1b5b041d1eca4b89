package text

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"mrw/jobs"
)

// countLengths is the number of words of each length, in characters.
func countLengths(in []jobs.In) jobs.Step[int64, int64] {
	return jobs.Map(jobs.Lines(in...), func(_ *jobs.Task, line string, emit jobs.Emit[int64, int64]) error {
		for word := range Words(line) {
			emit(int64(utf8.RuneCountInString(word)), 1)
		}
		return nil
	}).TotalOrder().Fold(jobs.Sum)
}

// WordLengths writes each length and the number of words that have it.
var WordLengths = jobs.New("wordlengths", "count the words of each length", func(d *jobs.Driver, args jobs.InOut) error {
	return countLengths(args.In).Write(d, args.Out, jobs.Text)
}).Explain("Lengths count characters, and are in order across the parts.", jobs.Example{
	Args:   []string{"to be or not\n"},
	Output: "2\t3\n3\t1\n",
})

// histogram is the words of each length, the shortest first, and their totals.
type histogram struct {
	kept                  jobs.Dataset[int64, int64]
	lengths               []jobs.Pair[int64, int64]
	count, length, square int64
}

func histogramOf(d *jobs.Driver, in []jobs.In) (h histogram, err error) {
	if h.kept, err = countLengths(in).Keep(d); err != nil {
		return h, err
	}
	h.lengths, err = h.kept.Pairs().Collect(d)
	for _, each := range h.lengths {
		h.count += each.Value
		h.length += each.Value * each.Key
		h.square += each.Value * each.Key * each.Key
	}
	if err == nil && h.count == 0 {
		err = errors.New("the input has no words")
	}
	return h, err
}

// writeTotals writes the first few of count, length and square.
func (h histogram) writeTotals(d *jobs.Driver, out jobs.Out, few int) error {
	return jobs.Map(jobs.Tasks(1), func(_ *jobs.Task, _ int64, emit jobs.Emit[string, int64]) error {
		for i, total := range []int64{h.count, h.length, h.square}[:few] {
			emit([]string{"count", "length", "square"}[i], total)
		}
		return nil
	}).Sort().Write(d, out, jobs.Text)
}

// withPoint prints a float as Hadoop's examples do.
func withPoint(x float64) string {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// WordMean prints the mean length of a word.
var WordMean = jobs.New("wordmean", "find the mean length of a word", func(d *jobs.Driver, args jobs.InOut) error {
	h, err := histogramOf(d, args.In)
	if err != nil {
		return err
	}
	d.Printf("The mean is: %s\n", withPoint(float64(h.length)/float64(h.count)))
	return h.writeTotals(d, args.Out, 2)
}).Explain("", jobs.Example{Args: []string{"to be or not\n"}, Output: "count\t4\nlength\t9\n", Prints: "The mean is: 2.25\n"})

// WordStandardDeviation prints the standard deviation of the length of a word.
var WordStandardDeviation = jobs.New("wordstandarddeviation", "find how much the lengths of words vary", func(d *jobs.Driver, args jobs.InOut) error {
	h, err := histogramOf(d, args.In)
	if err != nil {
		return err
	}
	mean := big.NewRat(h.length, h.count) // in floats, the difference below could lose every digit
	variance, _ := new(big.Rat).Sub(big.NewRat(h.square, h.count), mean.Mul(mean, mean)).Float64()
	d.Printf("The standard deviation is: %s\n", withPoint(math.Sqrt(variance)))
	return h.writeTotals(d, args.Out, 3)
}).Explain("", jobs.Example{Args: []string{"a bcd\n"}, Output: "count\t2\nlength\t4\nsquare\t10\n", Prints: "The standard deviation is: 1.0\n"})

// WordMedian prints the median length of a word.
var WordMedian = jobs.New("wordmedian", "find the median length of a word", func(d *jobs.Driver, args jobs.InOut) error {
	h, err := histogramOf(d, args.In)
	if err != nil {
		return err
	}
	d.Printf("The median is: %v\n", float64(h.lengthAt((h.count-1)/2)+h.lengthAt(h.count/2))/2)
	return jobs.Map(h.kept.Pairs(), func(_ *jobs.Task, each jobs.Pair[int64, int64], emit jobs.Emit[int64, int64]) error {
		emit(each.Key, each.Value)
		return nil
	}).TotalOrder().Sort().Write(d, args.Out, jobs.Text)
}).Explain("Of an even number of words, it is halfway between the middle two.", jobs.Example{
	Args: []string{"a bc\n"}, Output: "1\t1\n2\t1\n", Prints: "The median is: 1.5\n",
})

// lengthAt is the length of the word that has this many before it, in order of length.
func (h histogram) lengthAt(before int64) (length int64) {
	for i := 0; before >= 0; i++ {
		length = h.lengths[i].Key
		before -= h.lengths[i].Value
	}
	return length
}

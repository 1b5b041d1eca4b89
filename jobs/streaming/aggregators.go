package streaming

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"mrw/jobs"
)

// aggregator is one of the functions of Hadoop's aggregate package, for one key. It has at least one value.
type aggregator interface {
	// add returns about how many more bytes the aggregator now holds.
	add(value []byte) (grown int, err error)
	// partials returns values that can take the place of all that were added, with no change to any later report.
	// They depend only on those, so a map that runs again writes the same.
	partials() []string
	report() (string, error)
}

// entryBytes is about what an entry of a Go map takes, beside its text.
const entryBytes = 64

var aggregators = map[string]func() aggregator{
	"longvaluesum":   func() aggregator { return new(longSum) },
	"longvaluemax":   func() aggregator { return &longExtreme{greatest: true, best: math.MinInt64} },
	"longvaluemin":   func() aggregator { return &longExtreme{best: math.MaxInt64} },
	"stringvaluemax": func() aggregator { return &stringExtreme{sign: +1} },
	"stringvaluemin": func() aggregator { return &stringExtreme{sign: -1} },
	"doublevaluesum": func() aggregator { return new(doubleSum) },
	"uniqvaluecount": func() aggregator { return uniqueCount{} },
	"valuehistogram": func() aggregator { return histogram{} },
}

func parseLong(text []byte) (int64, error) {
	n, err := strconv.ParseInt(string(text), 10, 64)
	return n, errors.Unwrap(err)
}

// longSum is total + wraps × 2⁶⁴, so whether it overflows does not depend on how its values were grouped.
type longSum struct{ total, wraps int64 }

var errOverflow = errors.New("the sum does not fit in 64 bits")

func (s *longSum) add(value []byte) (int, error) {
	n, err := parseLong(value)
	before := s.total
	if s.total += n; (s.total > before) == (n > 0) {
		return 0, err
	}
	s.wraps += n>>63 | 1 // the sign of n
	return entryBytes, err
}

func (s *longSum) partials() []string {
	wrap := []string{"9223372036854775807", "9223372036854775807", "2"}
	if s.wraps < 0 {
		wrap = []string{"-9223372036854775808", "-9223372036854775808"}
	}
	return append(slices.Repeat(wrap, int(max(s.wraps, -s.wraps))), strconv.FormatInt(s.total, 10))
}

func (s *longSum) report() (string, error) {
	if s.wraps != 0 {
		return "", errOverflow
	}
	return strconv.FormatInt(s.total, 10), nil
}

type longExtreme struct {
	greatest bool
	best     int64
}

func (e *longExtreme) add(value []byte) (int, error) {
	n, err := parseLong(value)
	if (n > e.best) == e.greatest {
		e.best = n
	}
	return 0, err
}

func (e *longExtreme) partials() []string      { return []string{strconv.FormatInt(e.best, 10)} }
func (e *longExtreme) report() (string, error) { return e.partials()[0], nil }

type stringExtreme struct {
	sign    int // of a better value's comparison with the best
	started bool
	best    []byte
}

func (e *stringExtreme) add(value []byte) (int, error) {
	before := cap(e.best)
	if !e.started || bytes.Compare(value, e.best) == e.sign {
		e.best, e.started = append(e.best[:0], value...), true
	}
	return cap(e.best) - before, nil
}

func (e *stringExtreme) partials() []string      { return []string{string(e.best)} }
func (e *stringExtreme) report() (string, error) { return string(e.best), nil }

// doubleSum is exact. Only an overflow could depend on grouping, so values that might cause one are never combined.
type doubleSum struct {
	sum  jobs.FloatSum
	huge []float64
}

const hugeDouble = 1e250

func (s *doubleSum) add(value []byte) (int, error) {
	x, err := strconv.ParseFloat(string(bytes.TrimSpace(value)), 64)
	if math.Abs(x) < hugeDouble {
		s.sum.Add(x)
		return 0, errors.Unwrap(err)
	}
	s.huge = append(s.huge, x)
	return entryBytes, errors.Unwrap(err)
}

// partials gives the rounded sum, then what that has lost, and so on until nothing is left.
func (s *doubleSum) partials() (terms []string) {
	for rest := s.sum; terms == nil || rest.Value() != 0; rest.Add(-rest.Value()) {
		terms = append(terms, strconv.FormatFloat(rest.Value(), 'g', -1, 64))
	}
	for _, x := range s.huge {
		terms = append(terms, strconv.FormatFloat(x, 'g', -1, 64))
	}
	return terms
}

func (s *doubleSum) report() (string, error) {
	var total jobs.FloatSum
	for _, x := range s.huge {
		total.Add(x)
	}
	return javaDouble(total.Plus(s.sum).Value()), nil
}

type uniqueCount map[string]struct{}

func (u uniqueCount) add(value []byte) (int, error) {
	if _, seen := u[string(value)]; seen {
		return 0, nil
	}
	u[string(value)] = struct{}{}
	return len(value) + 4*entryBytes/len(u) + entryBytes, nil // a small map is mostly empty slots
}

func (u uniqueCount) partials() []string      { return slices.Sorted(maps.Keys(u)) }
func (u uniqueCount) report() (string, error) { return strconv.Itoa(len(u)), nil }

// histogram has the count of each item.
type histogram map[string]int64

func (h histogram) add(item []byte) (grown int, err error) {
	count, before := int64(1), len(h)
	if tab := bytes.LastIndexByte(item, '\t'); tab >= 0 {
		count, err = parseLong(item[tab+1:])
		item = item[:tab]
	}
	h[string(item)] += count
	return (len(h) - before) * (len(item) + 4*entryBytes/len(h) + entryBytes), err
}

func (h histogram) partials() []string {
	items := slices.Sorted(maps.Keys(h))
	for i, item := range items {
		items[i] = item + "\t" + strconv.FormatInt(h[item], 10)
	}
	return items
}

// report gives the number of items, and the least, median, greatest, mean and deviation of their counts.
func (h histogram) report() (string, error) {
	counts, n := slices.Sorted(maps.Values(h)), len(h)
	var sum, squares float64
	for _, count := range counts {
		sum += float64(count)
	}
	mean := sum / float64(n)
	for _, count := range counts {
		squares += (float64(count) - mean) * (float64(count) - mean)
	}
	return fmt.Sprintf("%d\t%d\t%d\t%d\t%s\t%s", n, counts[0], counts[n/2], counts[n-1], javaDouble(mean), javaDouble(math.Sqrt(squares/float64(n)))), nil
}

// javaDouble writes 5.0, 1.0E7 and 1.5E-4, always with the fewest digits that identify the number.
func javaDouble(x float64) string {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(x))
	}
	form := byte('f')
	if size := math.Abs(x); size >= 1e7 || size < 1e-3 && size > 0 {
		form = 'e'
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(x, form, -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if power, _ := strconv.Atoi(exponent); scientific {
		return fmt.Sprint(digits, "E", power)
	}
	return digits
}

package tables

import (
	"math/big"

	"mrw/jobs"
	"mrw/jobs/schema"
)

// tally is an aggregate of some rows.
type tally struct {
	count    int64 // of the rows, or of the values that are not null
	sum      int64
	overflow *big.Int // is to be added to sum
	floats   jobs.FloatSum
	best     [2]schema.Value // the least or the greatest value, as it is compared and as it is written
}

// partial is a group's tallies in the shuffle.
type partial struct {
	Values string // an encoded row: the count of each tally and, unless that is zero, its exact sum or its best value
	Floats []jobs.FloatSum
}

// add returns by how many bytes the tally has grown.
func (a *aggregate) add(t *tally, row schema.Row) (grown int) {
	switch {
	case a.function == countRows:
	case a.function == countDistinct || row[a.column].IsNull():
		return 0
	case a.function == minOf || a.function == maxOf:
		if row[a.orderedBy].IsNull() { // blank text, in a column that is compared as numbers
			return 0
		} else if a.prefers(row[a.orderedBy], t) {
			grown = 2 * (row[a.column].Size() - t.best[1].Size())
			t.best = [2]schema.Value{row[a.orderedBy].Clone(), row[a.column].Clone()}
		}
	case a.of.Kind == schema.Float:
		t.floats.Add(row[a.column].Float())
	default:
		t.addExact(row[a.column])
	}
	t.count++
	return grown
}

// prefers keeps the first of equal values.
func (a *aggregate) prefers(value schema.Value, t *tally) bool {
	order := schema.Compare(value, t.best[0])
	return t.count == 0 || order < 0 && a.function == minOf || order > 0 && a.function == maxOf
}

func (t *tally) addExact(value schema.Value) {
	if n, isSmall := value.Int(); !isSmall || !t.addSmall(n) {
		t.overflow, t.sum = new(big.Int).Add(t.total().Big(), value.Big()), 0
	}
}

// addSmall reports whether the sum still fits.
func (t *tally) addSmall(n int64) bool {
	sum := t.sum + n
	if (sum < t.sum) != (n < 0) {
		return false
	}
	t.sum = sum
	return true
}

func (t *tally) total() schema.Value {
	if t.overflow == nil {
		return schema.IntValue(t.sum)
	}
	return schema.BigValue(new(big.Int).Add(t.overflow, big.NewInt(t.sum)))
}

// appendTally appends what [aggregate.merge] takes.
func (a *aggregate) appendTally(values schema.Row, floats []jobs.FloatSum, t *tally) (schema.Row, []jobs.FloatSum) {
	switch values = append(values, schema.IntValue(t.count)); {
	case t.count == 0 || a.function == countRows:
	case a.function == minOf || a.function == maxOf:
		values = append(values, t.best[:a.bestWidth()]...)
	case a.of.Kind == schema.Float:
		floats = append(floats, t.floats)
	default:
		values = append(values, t.total())
	}
	return values, floats
}

func (a *aggregate) bestWidth() int {
	if a.orderedBy == a.column {
		return 1
	}
	return 2
}

// merge adds the first tally of a partial to t, and returns the others.
func (a *aggregate) merge(t *tally, values schema.Row, floats []jobs.FloatSum) (schema.Row, []jobs.FloatSum) {
	count, _ := values[0].Int()
	switch values = values[1:]; {
	case count == 0 || a.function == countRows:
	case a.function == minOf || a.function == maxOf:
		if a.prefers(values[0], t) {
			t.best = [2]schema.Value{values[0], values[a.bestWidth()-1]}
		}
		values = values[a.bestWidth():]
	case a.of.Kind == schema.Float:
		t.floats, floats = t.floats.Plus(floats[0]), floats[1:]
	default:
		t.addExact(values[0])
		values = values[1:]
	}
	t.count += count
	return values, floats
}

func (a *aggregate) result(t *tally) schema.Value {
	switch {
	case a.function == countRows || a.function == countDistinct:
		return schema.IntValue(t.count)
	case t.count == 0:
		return schema.Value{}
	case a.function == minOf || a.function == maxOf:
		return t.best[1]
	case a.of.Kind == schema.Float && a.function == meanOf:
		return schema.FloatValue(t.floats.Value() / float64(t.count))
	case a.of.Kind == schema.Float:
		return schema.FloatValue(t.floats.Value())
	case a.function == meanOf:
		sum := a.of.Rat(t.total())
		mean, _ := sum.Quo(sum, big.NewRat(t.count, 1)).Float64()
		return schema.FloatValue(mean)
	}
	return t.total()
}

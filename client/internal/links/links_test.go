package links

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
)

const (
	gigabit = 117e6
	slow    = 11e6
	memory  = 2e9
)

// network gives the rate of a link's nth measurement.
type network func(link Link, nth int) float64

func slowIf(holds func(Link) bool) network {
	return func(link Link, _ int) float64 {
		switch {
		case link.From == link.To:
			return memory
		case holds(link):
			return slow
		}
		return gigabit
	}
}

func touches(machines ...int) func(Link) bool {
	return func(l Link) bool { return slices.Contains(machines, l.From) || slices.Contains(machines, l.To) }
}

func check(t *testing.T, machines int, rates network) (result Result, measurements int) {
	t.Helper()
	var mu sync.Mutex
	counts := map[Link]int{}
	result, err := Check(t.Context(), machines, func(_ context.Context, link Link) (float64, error) {
		mu.Lock()
		defer mu.Unlock()
		measurements++
		counts[link]++
		return rates(link, counts[link]), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return result, measurements
}

func TestWhatIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		machines  int
		rates     network
		want      []Link
		undecided int
	}{
		"one machine":            {1, slowIf(touches(0)), nil, 0},
		"all alike":              {5, slowIf(touches(0, 1, 2, 3, 4)), nil, 0},
		"one of three":           {3, slowIf(touches(2)), []Link{{Others, 2}, {2, Others}}, 0},
		"two of four":            {4, slowIf(touches(0, 3)), []Link{{Others, 0}, {Others, 3}, {0, Others}, {3, Others}}, 0},
		"only its sending":       {5, slowIf(func(l Link) bool { return l.From == 1 }), []Link{{1, Others}}, 0},
		"one pair":               {8, slowIf(func(l Link) bool { return l == Link{1, 5} }), []Link{{1, 5}}, 0},
		"one direction of two":   {2, slowIf(func(l Link) bool { return l.From == 1 }), []Link{{1, 0}}, 0},
		"both neighbours of one": {300, slowIf(touches(7, 9)), []Link{{Others, 7}, {Others, 9}, {7, Others}, {9, Others}}, 0},
		"three in a row": {300, slowIf(func(l Link) bool { return l.To >= 7 && l.To <= 9 }),
			[]Link{{Others, 7}, {Others, 8}, {Others, 9}}, 0},
		"the uplink of a rack": {20, slowIf(func(l Link) bool { return l.From < 10 && l.To >= 10 }), []Link{{0, 19}, {9, 10}}, 0},
		"slow for a while": {4, func(l Link, nth int) float64 {
			return slowIf(func(l Link) bool { return l == Link{0, 1} && nth <= repeats })(l, nth)
		}, nil, 0},
		"a busy machine": {4, func(l Link, _ int) float64 {
			if touches(2)(l) {
				return slow
			}
			return gigabit
		}, nil, 2},
		"above the floor": {4, func(l Link, _ int) float64 {
			if l.From == 2 && l.To != 2 {
				return gigabit
			}
			return memory
		}, nil, 0},
	} {
		result, _ := check(t, c.machines, c.rates)
		var got []Link
		for _, each := range result.Slow {
			got = append(got, each.Link)
			if each.Rate != slow || result.Typical != gigabit {
				t.Errorf("%s: %+v, where %g is typical", name, each, result.Typical)
			}
		}
		if !slices.Equal(got, c.want) || result.Undecided != c.undecided {
			t.Errorf("%s: got %v and %d undecided, want %v and %d", name, got, result.Undecided, c.want, c.undecided)
		}
	}
}

func TestMeasurementsAreBounded(t *testing.T) {
	if _, measurements := check(t, 500, slowIf(touches())); measurements != 1000 {
		t.Errorf("%d measurements of a healthy network", measurements)
	}
	result, measurements := check(t, 500, slowIf(func(l Link) bool { return l.From%5 == 0 }))
	if measurements != 1000+maxRepeats || len(result.Slow) == 0 || len(result.Slow)+result.Undecided != 100 {
		t.Errorf("%d measurements found %d of 100 slow machines, and left %d", measurements, len(result.Slow), result.Undecided)
	}
}

func TestRoundsShareNoMachine(t *testing.T) {
	for machines, widest := range map[int]int{2: 1, 8: 1, 32: 1, 33: 2, 500: parallelLinks} {
		for _, round := range rounds(linksToMeasure(machines)) {
			busy := map[int]bool{}
			for _, link := range round {
				busy[link.From], busy[link.To] = true, true
			}
			if len(busy) != 2*len(round) || len(round) > widest {
				t.Fatalf("a round of %d machines is %v", machines, round)
			}
		}
	}
}

func TestFailedMeasurementIsNoAlarm(t *testing.T) {
	result, err := Check(t.Context(), 4, func(_ context.Context, link Link) (float64, error) {
		if touches(3)(link) {
			return 0, errors.New("the worker has left")
		} else if touches(2)(link) {
			return 0, ErrNoLink
		}
		return gigabit, nil
	})
	if err != nil || len(result.Slow) > 0 || result.Undecided != 6 || result.Measured != 2 {
		t.Errorf("got %+v and %v", result, err)
	}
}

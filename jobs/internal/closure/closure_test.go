package closure_test

import (
	"context"
	"fmt"
	"hash/maphash"
	"log"
	"maps"
	"math/big"
	oldrand "math/rand"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mrw/jobs/internal/closure"
)

var sink any

// using returns a closure of generic code.
func using[T any](value T) func() { return func() { sink = value } }

type (
	settings struct {
		since time.Time
		names []string
	}
	node struct {
		label int
		next  map[*node]bool
	}
	guarded struct {
		sync.Mutex
		cache map[int]int
	}
)

func (s settings) byValue()    { runtime.KeepAlive(s.since) }
func (s *settings) byPointer() { runtime.KeepAlive(s.names) }

// differing returns the variables in which two runs differ.
func differing(a, b any) (names []string) {
	first, second := closure.Digests([]any{a}), closure.Digests([]any{b})
	for i := range min(len(first), len(second)) {
		if first[i].Key != second[i].Key || first[i].Digest != second[i].Digest {
			names = append(names, first[i].String())
		}
	}
	return names
}

func clique(size, lastLabel int) *node {
	all := make([]*node, size)
	for i := range all {
		all[i] = &node{label: i, next: map[*node]bool{}}
	}
	for _, from := range all {
		for _, to := range all {
			from.next[to] = true
		}
	}
	all[size-1].label = lastLabel
	return all[0]
}

func TestEveryKindOfDataCounts(t *testing.T) {
	if !closure.Readable() {
		t.Fatal("closures cannot be read with this compiler, on this architecture")
	}
	for name, build := range map[string]func(n int) func(){
		"an integer":     func(n int) func() { return func() { sink = n } },
		"one that grows": func(n int) func() { return func() { n++ } },
		"a time":         func(n int) func() { at := time.Unix(0, int64(n)); return func() { sink = at } },
		"a large array":  func(n int) func() { all := [99]float64{50: float64(n)}; return func() { sink = all } },
		"an order": func(n int) func() {
			all := []*settings{{}, {}, {}}
			all[n].names = []string{""}
			return func() { sink = all }
		},
		"a map's values":  func(n int) func() { index := map[string]int{"a": n, "b": 3 - n}; return func() { sink = index } },
		"a cycle":         func(n int) func() { graph := clique(30, n); return func() { sink = graph } },
		"a large graph":   func(n int) func() { graph := clique(500, n); return func() { sink = graph } },
		"an error":        func(n int) func() { return using(fmt.Errorf("%d: %w", n, os.ErrClosed)) },
		"a replacer":      func(n int) func() { r := strings.NewReplacer("a", fmt.Sprint(n)); return func() { sink = r } },
		"decoded JSON":    func(n int) func() { var all any = []any{map[string]any{"a": n}}; return func() { sink = all } },
		"a receiver":      func(n int) func() { return settings{since: time.Unix(int64(n), 0)}.byValue },
		"a pointer to it": func(n int) func() { return (&settings{names: make([]string, n)}).byPointer },
		"a helper":        func(n int) func() { helper := using(n); return func() { helper() } },
		"a list of them":  func(n int) func() { all := []func(){using(n), using(3 - n)}; return func() { sink = all } },
		"which function":  func(n int) func() { return []func(){1: settings{}.byValue, 2: new(settings).byPointer}[n] },
		"generic code":    func(n int) func() { return using(settings{since: time.Unix(int64(n), 0)}) },
		"an iterator":     func(n int) func() { return using(maps.Keys(map[int]bool{n: true})) },
		"a generator":     func(n int) func() { r := rand.New(rand.NewPCG(uint64(n), 0)); return func() { sink = r } },
		"an old one":      func(n int) func() { r := oldrand.New(oldrand.NewSource(int64(n))); return func() { sink = r } },
		"a big integer":   func(n int) func() { b := big.NewInt(int64(n)); return func() { sink = b } },
		"an address":      func(n int) func() { return using(netip.AddrFrom4([4]byte{3: byte(n)})) },
		"an expression":   func(n int) func() { r := regexp.MustCompile(strings.Repeat("a", n)); return func() { sink = r } },
		"beside a lock":   func(n int) func() { var mu sync.Mutex; return func() { mu.Lock(); sink = n; mu.Unlock() } },
	} {
		if got := differing(build(1), build(1)); got != nil {
			t.Errorf("%s: equal runs differ in %q", name, got)
		}
		if differing(build(1), build(2)) == nil {
			t.Errorf("%s: the difference went unnoticed", name)
		}
	}
}

func TestWhatMayRightlyDifferDoesNotCount(t *testing.T) {
	for name, build := range map[string]func(n int) func(){
		"a hash's seed": func(int) func() { seed := maphash.MakeSeed(); return func() { sink = seed } },
		"an open file": func(int) func() {
			file, err := os.CreateTemp(t.TempDir(), "")
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { file.Close() })
			logger := log.New(file, "", 0)
			return func() { sink = []any{file, logger} }
		},
		"a deadline": func(n int) func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(n)*time.Hour)
			return func() { sink = ctx; cancel() }
		},
		"a client": func(int) func() {
			client := &http.Client{Transport: http.DefaultTransport}
			return func() { sink = client }
		},
		"a zone":            func(n int) func() { return using(time.Unix(0, 0).In(time.FixedZone("", n))) },
		"spare room":        func(n int) func() { return using(slices.Repeat([]int{0, n}, n)[:1]) },
		"a guarded cache":   func(n int) func() { g := &guarded{cache: map[int]int{n: n}}; return func() { sink = g } },
		"a generic pointer": func(int) func() { return using(new(new(int))) },
		"a table being loaded": func(n int) func() {
			table, ready := map[int]int{}, make(chan struct{})
			go func() {
				defer close(ready)
				for i := range 1000 * n {
					table[i] = i
				}
			}()
			return func() { <-ready; sink = table }
		},
	} {
		if got := differing(build(1), build(2)); got != nil {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestAVariableIsNamedWithoutDebuggingInformation(t *testing.T) {
	build := func(n int) func() {
		label, since, limit := t.Name(), time.Unix(int64(n), 0), len(t.Name())
		return func() {
			own := settings{names: []string{label}}
			sink = []any{own, func() bool { return since.Unix() < int64(limit) }, label}
		}
	}
	name := "the variable since"
	if _, source, _, _ := runtime.Caller(0); !filepath.IsAbs(source) { // under -trimpath, the source that has the name cannot be found
		name = "a variable of type time.Time"
	}
	if got := differing(build(1), build(2)); len(got) != 1 || !strings.HasPrefix(got[0], name+", which the function at closure_test.go:") {
		t.Errorf("got %q", got)
	}
}

func TestAFunctionWithNoVariablesHasNone(t *testing.T) {
	made := reflect.MakeFunc(reflect.TypeFor[func()](), func([]reflect.Value) []reflect.Value { return nil })
	for _, fn := range []any{strings.ToUpper, func() {}, (func())(nil), made.Interface(), slices.Max[[]int]} {
		for _, variable := range closure.Variables(reflect.ValueOf(fn)) {
			if variable.Type().String() != "*[1]uintptr" { // the dictionary of a generic function
				t.Errorf("%T has a %v", fn, variable.Type())
			}
		}
	}
}

func BenchmarkDigestOfAMillionEntries(b *testing.B) {
	table := map[int]*settings{}
	for i := range 1_000_000 {
		table[i] = &settings{names: []string{"name"}}
	}
	for b.Loop() {
		closure.Digests([]any{func() { sink = table }})
	}
}

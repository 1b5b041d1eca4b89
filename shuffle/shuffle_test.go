package shuffle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mrw/wire"
	"mrw/wire/transport"
)

type pair struct{ key, value string }

// rig is two workers, "near" where the reducer runs and "far" behind a real port.
type rig struct {
	t       testing.TB
	dir     string
	port    *transport.Port
	server  *Server
	peers   *transport.Peers
	memory  Memory
	outputs []wire.MapOutput
	givenUp []wire.AttemptID
	spilled int64
	keys    wire.Range // that a reducer fetches
}

func newRig(tb testing.TB) *rig {
	tb.Helper()
	port, err := transport.Listen(transport.PortConfig{Token: transport.NewToken(), Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		tb.Fatal(err)
	}
	r := &rig{t: tb, dir: tb.TempDir(), port: port, peers: transport.NewPeers(port.Dialer), memory: make(Memory, MinMemory)}
	r.server = NewServer(port.HTTP, func(job wire.JobID, attempt string) string { return OutputPath(r.dir, job, attempt) })
	var serving sync.WaitGroup
	ctx := tb.Context()
	serving.Go(func() { port.Serve(ctx) })
	tb.Cleanup(serving.Wait)
	tb.Cleanup(r.peers.Close)
	return r
}

func (r *rig) path(attempt wire.AttemptID) string {
	return OutputPath(r.dir, attempt.Job, attempt.Name())
}

func (r *rig) runMap(index int, on wire.WorkerID, pairs []pair, by Partitioning, combine Combiner, fanIn int) wire.MapOutput {
	r.t.Helper()
	space := NewWorkspace(r.memory, r.dir, fanIn, func() {})
	defer space.Close()
	sorter := NewSorter(space, by, combine)
	for _, p := range pairs {
		sorter.Add([]byte(p.key), []byte(p.value))
	}
	attempt := wire.AttemptID{Job: "job-1", Task: wire.TaskID{Kind: wire.Map, Index: index}, Try: len(r.outputs)}
	digest, err := sorter.Finish(r.path(attempt))
	if err != nil {
		r.t.Fatal(err)
	}
	r.spilled += space.Spilled
	r.outputs = append(r.outputs, wire.MapOutput{Attempt: attempt, Digest: digest, Worker: on, Address: r.port.Address})
	return r.outputs[len(r.outputs)-1]
}

func (r *rig) Await(ctx context.Context, cursor int) ([]wire.MapOutput, error) {
	if cursor == len(r.outputs) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return r.outputs[cursor:min(cursor+3, len(r.outputs))], nil
}

var errGaveUp = errors.New("gave up")

func (r *rig) GiveUp(_ context.Context, sources []wire.AttemptID, reason error) error {
	r.givenUp = append(r.givenUp, sources...)
	return errors.Join(errGaveUp, reason)
}

func (r *rig) reduce(partition, maps, fanIn int, compression wire.Compression) (pairs []pair, input *Input, err error) {
	space := NewWorkspace(r.memory, r.dir, fanIn, func() {})
	defer space.Close()
	input, err = Fetch(r.t.Context(), space, FetchConfig{
		Partition: partition, Keys: r.keys, Maps: maps, Directory: r, Peers: r.peers, Compression: compression,
		Self: "near", PathOf: r.path, Progress: func(float64, int64) {},
	})
	if err != nil {
		return nil, nil, err
	}
	groups, err := input.Groups()
	if err != nil {
		return nil, nil, err
	}
	for key, ok := groups.NextKey(); ok; key, ok = groups.NextKey() {
		if len(pairs) > 0 && pairs[len(pairs)-1].key == string(key) {
			r.t.Errorf("key %q has two groups", key)
		}
		for value, ok := groups.NextValue(); ok; value, ok = groups.NextValue() {
			pairs = append(pairs, pair{string(key), string(value)})
		}
	}
	r.spilled += space.Spilled
	return pairs, input, groups.Close()
}

// awkwardKeys are short and long, share long prefixes, and differ only by trailing zeros.
func awkwardKeys(random *rand.Rand, count int) []string {
	keys := []string{""}
	for len(keys) < count {
		key := keys[random.IntN(len(keys))]
		switch random.IntN(10) {
		case 0:
			key = strings.Repeat("x", random.IntN(120))
		case 1, 2, 3:
			key = fmt.Sprint(random.Uint32())
		}
		keys = append(keys, key+string([]byte{"\x00\x01a\xff"[random.IntN(4)]}))
	}
	return keys
}

func randomPairs(random *rand.Rand, keys []string, count int) []pair {
	pairs := make([]pair, count)
	for i := range pairs {
		padding := random.IntN(200)
		if random.IntN(2000) == 0 {
			padding = random.IntN(3 * blockTarget)
		}
		pairs[i] = pair{keys[random.IntN(len(keys))], fmt.Sprint(random.Uint32(), strings.Repeat(".", padding))}
	}
	return pairs
}

// folding is the [Combiner] of a function.
type folding struct {
	fold   func(left, right []byte) []byte
	result []byte
}

func (f *folding) Result() []byte { return f.result }

func (f *folding) Start(first []byte) error {
	f.result = bytes.Clone(first)
	return nil
}

func (f *folding) Add(next []byte) error {
	f.result = f.fold(f.result, next)
	return nil
}

// firstAndLast is associative but not commutative, so it shows any change of order.
func firstAndLast(left, right []byte) []byte {
	first, _, _ := bytes.Cut(left, []byte{'|'})
	return slices.Concat(first[:min(len(first), 8)], []byte{'|'}, right[bytes.LastIndexByte(right, '|')+1:])
}

func sortedStably(pairs []pair, combine Combiner) (sorted []pair) {
	for _, p := range slices.SortedStableFunc(slices.Values(pairs), func(a, b pair) int { return cmp.Compare(a.key, b.key) }) {
		if last := len(sorted) - 1; combine != nil && last >= 0 && sorted[last].key == p.key {
			sorted[last].value = string(firstAndLast([]byte(sorted[last].value), []byte(p.value)))
		} else {
			sorted = append(sorted, p)
		}
	}
	return sorted
}

func TestShuffleIsAStableSort(t *testing.T) {
	var spilled int64
	for seed := range uint64(16) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, random := newRig(t), rand.New(rand.NewPCG(seed, 0))
			keys := awkwardKeys(random, 1<<random.IntN(15))
			maps, fanIn := 1+random.IntN(9), []int{2, 3, 0}[random.IntN(3)]
			combine := []Combiner{nil, &folding{fold: firstAndLast}}[seed%2]
			by := ByHash(1 + random.IntN(4))
			partitionOf := by.Of
			if seed%4 >= 2 {
				var sample [][]byte
				for _, key := range keys[:min(len(keys), 50)] {
					sample = append(sample, []byte(key))
				}
				by = Partitioning{Count: by.Count, Cuts: ChooseCuts(sample, by.Count)}
				partitionOf = func(key []byte) int {
					return len(slices.DeleteFunc(slices.Clone(by.Cuts), func(cut []byte) bool { return bytes.Compare(cut, key) > 0 }))
				}
			}
			var all []pair
			for i := range maps {
				pairs := randomPairs(random, keys, []int{0, 10, 3000, 40_000}[random.IntN(4)])
				all = append(all, sortedStably(pairs, combine)...)
				r.runMap(i, []wire.WorkerID{"near", "far"}[random.IntN(2)], pairs, by, combine, fanIn)
			}
			random.Shuffle(maps, func(i, j int) { r.outputs[i], r.outputs[j] = r.outputs[j], r.outputs[i] })
			all = sortedStably(all, nil)

			for partition := range by.Count {
				want := slices.DeleteFunc(slices.Clone(all), func(p pair) bool { return partitionOf([]byte(p.key)) != partition })
				got, _, err := r.reduce(partition, maps, fanIn, []wire.Compression{wire.CompressOn, wire.CompressOff}[random.IntN(2)])
				if err != nil || !slices.Equal(got, want) {
					t.Fatalf("partition %d: %d pairs and error %v; want %d others", partition, len(got), err, len(want))
				}
			}
			spilled += r.spilled
		})
	}
	if spilled == 0 {
		t.Error("no seed spilled")
	}
}

func TestDigestDependsOnContentAlone(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(1, 0))
	pairs := randomPairs(random, awkwardKeys(random, 5000), 40_000)
	cramped := r.runMap(0, "near", pairs, ByHash(3), nil, 2)
	if r.spilled == 0 {
		t.Fatal("nothing spilled")
	}
	r.memory = make(Memory, 32<<20)
	if roomy := r.runMap(0, "near", pairs, ByHash(3), nil, 0); roomy.Digest != cramped.Digest {
		t.Error("memory changed the digest")
	}
	pairs[7].value += "!"
	if other := r.runMap(0, "near", pairs, ByHash(3), nil, 0); other.Digest == cramped.Digest {
		t.Error("content did not change the digest")
	}
}

func TestAnyDamageIsBlamedOnItsMap(t *testing.T) {
	for _, worker := range []wire.WorkerID{"near", "far"} {
		r := newRig(t)
		output := r.runMap(0, worker, []pair{{"a", "1"}, {"b", "2"}}, ByHash(1), nil, 0)
		intact, _ := os.ReadFile(r.path(output.Attempt))
		intact = intact[:len(intact)-len(encodeBlockStarts([]int64{0}))] // which only a subtask reads
		for i := range 2 * len(intact) {
			damaged := bytes.Clone(intact)
			if i < len(intact) {
				damaged[i] ^= 0x10
			} else {
				damaged = damaged[:i-len(intact)]
			}
			if err := os.WriteFile(r.path(output.Attempt), damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			r.givenUp = nil
			_, _, err := r.reduce(0, 1, 0, wire.CompressOff)
			if blamed, ok := errors.AsType[*MapOutputError](err); ok {
				r.givenUp = append(r.givenUp, blamed.Source)
			}
			if !errors.Is(err, wire.ErrCorrupt) || !slices.Equal(r.givenUp, []wire.AttemptID{output.Attempt}) {
				t.Errorf("%s, damage %d: error %v, blamed %v", worker, i, err, r.givenUp)
			}
		}
	}
}

func TestLaterOutputReplacesOneOnADeadWorker(t *testing.T) {
	r := newRig(t)
	r.runMap(0, "dead", []pair{{"a", "old"}}, ByHash(1), nil, 0)
	r.outputs[0].Address = "127.0.0.1:1"
	r.runMap(1, "near", nil, ByHash(1), nil, 0)
	r.runMap(2, "near", nil, ByHash(1), nil, 0)
	r.runMap(0, "far", []pair{{"a", "new"}}, ByHash(1), nil, 0)
	if got, _, err := r.reduce(0, 3, 0, wire.CompressOff); err != nil || !slices.Equal(got, []pair{{"a", "new"}}) {
		t.Errorf("got %v, %v", got, err)
	}
	r.outputs = r.outputs[:3]
	if _, _, err := r.reduce(0, 3, 0, wire.CompressOff); !errors.Is(err, errGaveUp) || len(r.givenUp) != 1 {
		t.Errorf("with no replacement: %v, gave up on %v", err, r.givenUp)
	}
}

func TestCompressionOption(t *testing.T) {
	r := newRig(t)
	r.runMap(0, "far", slices.Repeat([]pair{{"key", "the same value"}}, 50_000), ByHash(1), nil, 0)
	for compression, shrinks := range map[wire.Compression]bool{wire.CompressOn: true, wire.CompressOff: false, wire.CompressAuto: false} {
		if _, input, err := r.reduce(0, 1, 0, compression); err != nil || input.NetworkBytes < input.Bytes/10 != shrinks {
			t.Errorf("%s on loopback: %+v, %v", compression, input, err)
		}
	}
}

func TestGaugeChoosesTheQuicker(t *testing.T) {
	for name, c := range map[string]struct {
		plain, packed float64 // MB/s
		want          bool
	}{
		"slow link":                 {25, 60, true},
		"slow link, incompressible": {100, 80, false},
		"fast link":                 {1000, 250, false},
	} {
		var g compressionTuner
		const chunks = 64 * tunerWindow / chunkSize
		agreeing := 0
		for range chunks {
			rate := map[bool]float64{false: c.plain, true: c.packed}[g.compressing()]
			if g.compressing() == c.want {
				agreeing++
			}
			g.observe(g.compressing(), chunkSize, time.Duration(chunkSize/rate*1e3))
		}
		if agreeing < chunks*9/10 {
			t.Errorf("%s: only %d of %d chunks went the quicker way", name, agreeing, chunks)
		}
	}
}

func TestOversizedPairIsRefused(t *testing.T) {
	space := NewWorkspace(make(Memory, MinMemory), t.TempDir(), 0, func() {})
	sorter := NewSorter(space, ByHash(1), nil)
	sorter.Add(nil, make([]byte, space.RecordLimit))
	if sorter.Err() != nil {
		t.Fatalf("at the limit: %v", sorter.Err())
	}
	sorter.Add([]byte{0}, make([]byte, space.RecordLimit))
	if _, err := sorter.Finish(filepath.Join(t.TempDir(), "out")); !errors.Is(err, wire.ErrInvalid) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestTableFoldsInOrder(t *testing.T) {
	type ends struct{ first, last, count int }
	join := func(a, b ends) ends { return ends{a.first, b.last, a.count + b.count} }
	for _, memory := range []int{32 << 10, 1 << 20, 16 << 20} {
		random := rand.New(rand.NewPCG(uint64(memory), 0))
		keys := append(awkwardKeys(random, 30_000), strings.Repeat("huge", 5000))
		got, want, drained := map[string]ends{}, map[string]ends{}, 0
		fold := func(into map[string]ends, key string, value ends) {
			if before, ok := into[key]; ok {
				value = join(before, value)
			}
			into[key] = value
		}
		table := NewTable(bytes.Repeat([]byte{0xaa}, memory), join, func(key []byte, value ends) {
			fold(got, string(key), value)
			drained++
		})
		for i := range 200_000 {
			key := keys[len(keys)-1-random.IntN(1+random.IntN(len(keys)))]
			fold(want, key, ends{i, i, 1})
			table.Add([]byte(key + "trailing")[:len(key)], ends{i, i, 1})
		}
		table.Drain()
		if !maps.Equal(got, want) {
			t.Errorf("%d bytes: %d keys, want %d others", memory, len(got), len(want))
		}
		if overflowed := drained > len(want); overflowed != (memory < 16<<20) {
			t.Errorf("%d bytes: %d entries came out for %d keys", memory, drained, len(want))
		}
	}
}

func TestHashIsHadoops(t *testing.T) {
	for key, hash := range map[string]int32{"": 1, "a": 128, "hello": 127791473, "é": -1017} {
		if got, want := ByHash(1000).Of([]byte(key)), int(hash&0x7fffffff)%1000; got != want {
			t.Errorf("%q goes to %d, want %d", key, got, want)
		}
	}
}

func TestHotKeyGetsARangeToItself(t *testing.T) {
	sample := bytes.Split([]byte("a b h h h h h h h h h h h h s t u v w x"), []byte{' '})
	if got := fmt.Sprintf("%s", ChooseCuts(sample, 4)); got != "[h s v]" {
		t.Errorf("cuts %s", got)
	}
}

func FuzzMapOutput(f *testing.F) {
	r := newRig(f)
	output := r.runMap(0, "near", []pair{{"a", "1"}, {"b", "2"}}, ByHash(1), nil, 0)
	intact, _ := os.ReadFile(r.path(output.Attempt))
	f.Add(intact)
	f.Fuzz(func(t *testing.T, file []byte) {
		place, err := readExtent(bytes.NewReader(file), 0)
		if err != nil || place.Offset > int64(len(file)) {
			return
		}
		var size int
		err = newTournament([]segment{{data: file[place.Offset:]}}, nil).drain(func(pair []byte) { size += len(pair) })
		if err != nil && !errors.Is(err, wire.ErrCorrupt) || size > len(file) {
			t.Errorf("read %d bytes of %d, with error %v", size, len(file), err)
		}
	})
}

func TestTableThatGivesUpKeepsOrderAndReturnsItsMemory(t *testing.T) {
	r := newRig(t)
	r.memory = make(Memory, 48<<20) // too little for all the pairs, unless the table's part comes back
	space := NewWorkspace(r.memory, r.dir, 0, func() {})
	defer space.Close()
	sorter := NewSorter(space, Partitioning{Count: 1}, &folding{fold: func(left, right []byte) []byte { return []byte{left[0], right[1]} }})
	memory, giveBack := sorter.Lend(len(r.memory) / 4)
	table := NewTable(memory, func(a, b [2]byte) [2]byte { return [2]byte{a[0], b[1]} }, func(key []byte, ends [2]byte) { sorter.Add(key, ends[:]) })
	table.OnGiveUp = giveBack
	const keys = trialLength + 3*tableBatch
	for i := range 2 * keys {
		table.Add(fmt.Append(nil, i%keys), [2]byte{byte(i / keys), byte(i / keys)})
	}
	table.Drain()
	attempt := wire.AttemptID{Task: wire.TaskID{Kind: wire.Map}}
	if _, err := sorter.Finish(r.path(attempt)); err != nil || !table.passing || space.Spilled > 0 {
		t.Fatalf("error %v, gave up: %v, spilled %d", err, table.passing, space.Spilled)
	}
	r.outputs = []wire.MapOutput{{Attempt: attempt, Worker: "near"}}
	pairs, _, err := r.reduce(0, 1, 0, wire.CompressOff)
	if err != nil || len(pairs) != keys || slices.ContainsFunc(pairs, func(p pair) bool { return p.value != "\x00\x01" }) {
		t.Errorf("%d pairs, error %v", len(pairs), err)
	}
}

func TestAValueThatACombinerGrowsIsHeldToTheRecordLimit(t *testing.T) {
	r := newRig(t)
	limit := r.memory.RecordLimit()
	for _, total := range []int{limit - 1000, limit + 1000, 5 * limit} {
		space, largest := NewWorkspace(r.memory, r.dir, 0, func() {}), 0
		sorter := NewSorter(space, Partitioning{Count: 1}, &folding{fold: func(left, right []byte) []byte {
			largest = max(largest, len(left)+len(right))
			return append(left, right...)
		}})
		for range total / 100 {
			sorter.Add([]byte("key"), make([]byte, 100))
		}
		_, err := sorter.Finish(r.path(wire.AttemptID{}))
		if space.Close(); errors.Is(err, wire.ErrInvalid) != (total > limit) || largest > 2*limit {
			t.Errorf("%d bytes grew to %d, and gave %v", total, largest, err)
		}
	}
}

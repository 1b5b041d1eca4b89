package shuffle

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"mrw/wire"
)

const benchKeys = 1 << 20

// benchShapes are keys that are hard in different ways.
var benchShapes = map[string]func(*rand.Rand) string{
	"random": func(r *rand.Rand) string { return fmt.Sprintf("%010x", r.Uint64()) },
	"words":  func(r *rand.Rand) string { return fmt.Sprintf("w%x", int(1/(r.Float64()*r.Float64()+1e-6))) },
	"lines": func(r *rand.Rand) string { // indented, alike for long, and each there a few times
		n := r.IntN(benchKeys / 4)
		return fmt.Sprintf("%sthe entry %d of volume %d, as it was quoted", strings.Repeat(" ", 3*(n%5)), n%300, n)
	},
}

func eachShape(b *testing.B, run func(b *testing.B, keys [][]byte, memory Memory)) {
	b.Helper()
	memory, err := MapMemory(256 << 20)
	if err != nil {
		b.Fatal(err)
	}
	for _, name := range []string{"random", "words", "lines"} {
		b.Run(name, func(b *testing.B) {
			random, keys := rand.New(rand.NewPCG(1, 1)), make([][]byte, benchKeys)
			for i := range keys {
				keys[i] = []byte(benchShapes[name](random))
			}
			run(b, keys, memory)
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/benchKeys, "ns/key")
		})
	}
}

func BenchmarkSort(b *testing.B) {
	eachShape(b, func(b *testing.B, keys [][]byte, memory Memory) {
		b.Helper()
		for buffer := newSortBuffer(memory); b.Loop(); buffer.reset() {
			for _, key := range keys {
				buffer.add(0, key, nil)
			}
			buffer.gather(buffer.sorted(Partitioning{Count: 1})[0], func([]byte) {})
		}
	})
}

func BenchmarkTable(b *testing.B) {
	eachShape(b, func(b *testing.B, keys [][]byte, memory Memory) {
		b.Helper()
		for b.Loop() {
			table := NewTable(memory, func(a, b int64) int64 { return a + b }, func([]byte, int64) {})
			for _, key := range keys {
				table.Add(key, 1)
			}
			table.Drain()
		}
	})
}

func BenchmarkMerge(b *testing.B) {
	eachShape(b, func(b *testing.B, keys [][]byte, memory Memory) {
		b.Helper()
		const maps = 16
		r, segments := newRig(b), []segment{}
		r.memory = memory
		for i := range maps {
			var pairs []pair
			for _, key := range keys[i*benchKeys/maps:][:benchKeys/maps] {
				pairs = append(pairs, pair{key: string(key)})
			}
			file, _ := os.ReadFile(r.path(r.runMap(i, wire.WorkerID("near"), pairs, Partitioning{Count: 1}, nil, 0).Attempt))
			segments = append(segments, segment{data: file[indexEnd(1):]})
		}
		for b.Loop() {
			groups := newGroups(newTournament(segments, nil), 0)
			for more := true; more; {
				_, more = groups.NextKey()
			}
		}
	})
}

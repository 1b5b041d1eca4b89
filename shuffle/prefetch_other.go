//go:build !amd64

package shuffle

// touch brings the pairs into the cache, at their start and reach bytes in. Each
// is a miss, and in a loop this short the misses all overlap.
func (a arena) touch(batch []entry, reach uint32) {
	var touched byte
	for _, e := range batch {
		touched += a[e.offset] + a[min(e.offset+reach, uint32(len(a)-1))]
	}
	keep(touched)
}

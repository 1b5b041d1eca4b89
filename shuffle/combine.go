package shuffle

import "bytes"

// Combiner appends to dst the value that stands for left followed by right.
type Combiner func(dst, left, right []byte) ([]byte, error)

// folder passes sorted pairs to a writer, with each run of equal keys folded
// into one pair.
type folder struct {
	combine Combiner
	limit   int
	out     *blockWriter
	held    []byte // the pair whose run may go on
	value   []byte
	spare   []byte
	err     error
}

func (f *folder) add(pair []byte) {
	if len(f.held) > 0 {
		heldKey, heldValue, _ := pairBounds(f.held)
		key, value, _ := pairBounds(pair)
		if bytes.Equal(f.held[heldKey:heldValue], pair[key:value]) {
			f.fold(pair[key:value], f.held[heldValue:], pair[value:])
			return
		}
		f.out.add(f.held)
	}
	f.held = append(f.held[:0], pair...)
}

func (f *folder) fold(key, left, right []byte) {
	if f.err != nil {
		return
	}
	if f.value, f.err = f.combine(f.value[:0], left, right); f.err == nil && len(key)+len(f.value) > f.limit {
		f.err = pairTooLarge(len(key)+len(f.value), f.limit)
	}
	f.held, f.spare = appendPair(f.spare[:0], key, f.value), f.held
}

func (f *folder) endRun() {
	if len(f.held) > 0 {
		f.out.add(f.held)
		f.held = f.held[:0]
	}
}

package shuffle

import "bytes"

// Combiner folds the values of one key at a time. It keeps the result so far in a form of
// its own, so a value that grows is not encoded again for each one that is added.
type Combiner interface {
	Start(first []byte) error
	Add(next []byte) error
	// Result returns the value that stands for all since Start. It is valid until the next call.
	Result() []byte
}

// combiningWriter passes sorted pairs to a writer, with each run of equal keys folded
// into one pair.
type combiningWriter struct {
	combiner Combiner
	limit    int
	out      *blockWriter

	first     []byte // the first pair of the run that may go on
	key       []byte // within first
	folding   bool   // the run has more than that
	unchecked int    // the bytes added since the result was last measured
	spare     []byte
	err       error
}

func (w *combiningWriter) add(pair []byte) {
	key, value, _ := pairBounds(pair)
	if len(w.first) == 0 || !bytes.Equal(w.key, pair[key:value]) {
		w.endRun()
		w.first = append(w.first, pair...)
		w.key = w.first[key:value]
	} else if w.err == nil {
		w.fold(pair[value:])
	}
}

func (w *combiningWriter) fold(value []byte) {
	if !w.folding {
		_, firstValue, _ := pairBounds(w.first)
		w.folding, w.unchecked, w.err = true, 0, w.combiner.Start(w.first[firstValue:])
	}
	if w.err == nil {
		w.err = w.combiner.Add(value)
	}
	if w.unchecked += len(value); w.unchecked > w.limit && w.err == nil {
		w.result()
	}
}

func (w *combiningWriter) result() []byte {
	value := w.combiner.Result()
	if w.unchecked = 0; len(w.key)+len(value) > w.limit {
		w.err = pairTooLarge(len(w.key)+len(value), w.limit)
	}
	return value
}

func (w *combiningWriter) endRun() {
	switch {
	case len(w.first) == 0 || w.err != nil:
	case w.folding:
		w.spare = appendPair(w.spare[:0], w.key, w.result())
		w.out.add(w.spare)
	default:
		w.out.add(w.first)
	}
	w.first, w.folding = w.first[:0], false
}

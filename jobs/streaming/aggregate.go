package streaming

import (
	"bytes"
	"strings"
)

// newAggregator returns the function that a key "Function:id" names, and the id.
func newAggregator(key []byte) (_ aggregator, id []byte, _ error) {
	function, id, found := bytes.Cut(key, []byte(":"))
	start := aggregators[strings.ToLower(string(function))]
	if !found || start == nil {
		return nil, nil, invalid("the key %.100q does not start with an aggregate function, as in LongValueSum:id", key)
	}
	return start(), id, nil
}

func addValue(to aggregator, key, value []byte) (grown int, err error) {
	if grown, err = to.add(value); err != nil {
		err = invalid("the key %.100q cannot take the value %.100q: %v", key, value, err)
	}
	return grown, err
}

// aggregate reduces the pairs of each key "Function:id" to one with the key "id".
func aggregate(pairs func(emit) error, out emit) error {
	var key, id []byte
	var current aggregator
	finish := func() error {
		if current == nil {
			return nil
		}
		result, err := current.report()
		if err != nil {
			return invalid("the key %.100q: %v", key, err)
		}
		return out(id, []byte(result))
	}
	err := pairs(func(next, value []byte) (err error) {
		if current == nil || !bytes.Equal(key, next) {
			if err := finish(); err != nil {
				return err
			}
			key = append(key[:0], next...)
			if current, id, err = newAggregator(key); err != nil {
				return err
			}
		}
		_, err = addValue(current, key, value)
		return err
	})
	if err != nil {
		return err
	}
	return finish()
}

// aggregateTable is aggregate's combiner. It passes on its keys' partial results whenever it is full.
type aggregateTable struct {
	keys        map[string]aggregator
	held, limit int // bytes
	out         emit
}

const maxAggregateTable = 16 << 20

func newAggregateTable(limit int, out emit) *aggregateTable {
	return &aggregateTable{keys: map[string]aggregator{}, limit: limit, out: out}
}

func (t *aggregateTable) add(key, value []byte) (err error) {
	current := t.keys[string(key)]
	if current == nil {
		if current, _, err = newAggregator(key); err != nil {
			return err
		}
		t.keys[string(key)] = current
		t.held += len(key) + 2*entryBytes
	}
	grown, err := addValue(current, key, value)
	if t.held += grown; err != nil || t.held <= t.limit {
		return err
	}
	return t.flush()
}

// flush may take the keys in any order, since they are sorted next.
func (t *aggregateTable) flush() error {
	var pair []byte
	for key, each := range t.keys {
		for _, value := range each.partials() {
			pair = append(append(pair[:0], key...), value...)
			if err := t.out(pair[:len(key)], pair[len(key):]); err != nil {
				return err
			}
		}
	}
	clear(t.keys)
	t.held = 0
	return nil
}

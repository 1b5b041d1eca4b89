package jobs

import (
	"bufio"
	"errors"
	"io"

	"mrw/jobs/engine"
	"mrw/jobs/internal/codec"
	"mrw/jobs/internal/records"
	"mrw/wire"
)

// Pair is a key and its value.
type Pair[K, V any] struct {
	Key   K
	Value V
}

// Dataset is the pairs that a step has kept. It lasts until the job ends.
type Dataset[K, V any] struct {
	pairCodec[K, V]
	source engine.Source
}

// Kept keys are never compared, so they may be of any type that a value may.
func newDataset[K, V any]() (Dataset[K, V], error) {
	key, keyErr := codec.ForValue[K]()
	value, valueErr := codec.ForValue[V]()
	return Dataset[K, V]{pairCodec: pairCodec[K, V]{key, value}}, errors.Join(keyErr, valueErr)
}

// Pairs is the dataset as the input of another step.
func (ds Dataset[K, V]) Pairs() Input[Pair[K, V]] {
	return Input[Pair[K, V]]{"pairs", ds.source, ds.reader}
}

// Collect reads the whole dataset into the driver, part by part. It is for small
// results, since every later task reads it too.
func (ds Dataset[K, V]) Collect(d *Driver) ([]Pair[K, V], error) {
	var pairs []Pair[K, V]
	err := d.engine.ReadAll(ds.source.Paths, ds.reader(d.engine.Task, func(pair Pair[K, V]) error {
		pairs = append(pairs, pair)
		return nil
	}))
	return pairs, err
}

func (ds Dataset[K, V]) format(w *bufio.Writer) (func(K, V) error, error) {
	return func(key K, value V) error {
		_, err := w.Write(records.AppendPair(w.AvailableBuffer(), ds.key.Encode(key), ds.value.Encode(value)))
		return err
	}, nil
}

func (ds Dataset[K, V]) reader(t *engine.Task, visit func(Pair[K, V]) error) engine.ReadPiece {
	return func(file io.ReaderAt, piece wire.Piece) error {
		const escapedGrowth = 2
		return records.Lines(file, piece, escapedGrowth*(t.RecordLimit()+1), func(line []byte, offset int64) error {
			t.StartRecord(offset)
			keyBytes, valueBytes, ok := records.CutPair(line)
			key, keyErr := ds.key.Decode(keyBytes)
			value, valueErr := ds.value.Decode(valueBytes)
			if !ok || keyErr != nil || valueErr != nil {
				return wire.Errorf(wire.ErrCorrupt, "the data of an earlier step is damaged")
			}
			return visit(Pair[K, V]{key, value})
		})
	}
}

package tables

import (
	"iter"
	"math"

	"mrw/jobs"
)

// ordered returns the step that sorts records by their keys, with -u and --limit. They pass through the shuffle as encode
// gives them, and what that returns need only last until its next call.
func ordered[R, V any](args sortArgs, input jobs.Input[R], appendKey func([]byte, R) ([]byte, error), encode func(R) ([]byte, error),
	decode func([]byte) (V, error),
) jobs.Step[jobs.None, V] {
	var key []byte
	var best *topRows // nil unless there is a limit
	keyed := jobs.Map(input, func(_ *jobs.Task, record R, emit jobs.Emit[[]byte, []byte]) (err error) {
		if key, err = appendKey(key[:0], record); err != nil || best != nil && !best.admits(key) {
			return err
		}
		encoded, err := encode(record)
		if err == nil && best != nil {
			best.add(key, encoded, emit)
		} else if err == nil {
			emit(key, encoded)
		}
		return err
	}).Divisible()

	var out jobs.Emit[jobs.None, V]
	var err error
	var room uint64 = math.MaxUint64
	pass := func(encoded []byte) bool {
		var value V
		if value, err = decode(encoded); err != nil || room == 0 {
			return false
		}
		out(jobs.None{}, value)
		room--
		return !args.Unique
	}
	reducer := func(_ *jobs.Task, _ []byte, equal iter.Seq[[]byte], emit jobs.Emit[jobs.None, V]) error {
		out = emit
		equal(pass) // a range loop would allocate its body for every key
		return err
	}
	if args.Limit == nil {
		return jobs.Reduce(keyed.TotalOrder(), reducer).Divisible()
	}
	room = *args.Limit
	keyed = keyed.Setup(func(*jobs.Task) error {
		best = &topRows{limit: int(min(*args.Limit, math.MaxInt)), unique: args.Unique}
		return nil
	}).Cleanup(func(_ *jobs.Task, emit jobs.Emit[[]byte, []byte]) error {
		best.prune()
		best.flush(emit)
		return nil
	})
	// The reducer counts its rows, so it must stay whole, as one with a clean-up does.
	return jobs.Reduce(keyed.Reducers(1), reducer).Cleanup(func(*jobs.Task, jobs.Emit[jobs.None, V]) error { return nil })
}

func asItIs(line []byte) ([]byte, error) { return line, nil }

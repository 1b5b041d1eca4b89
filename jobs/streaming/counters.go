package streaming

import (
	"math/bits"

	"mrw/jobs/engine"
)

// counted counts the pairs that a task writes.
func counted(t *engine.Task, out emit) emit {
	return func(key, value []byte) error {
		t.Emitted++
		return out(key, value)
	}
}

// measured adds up the pairs' sizes as Hadoop does, which stores each key and value as a Text.
func measured(t *engine.Task, out emit) emit {
	return func(key, value []byte) error {
		t.EmittedBytes += textSize(len(key)) + textSize(len(value))
		return out(key, value)
	}
}

func textSize(length int) int64 {
	if length < 128 {
		return int64(1 + length)
	}
	return int64(1 + (bits.Len(uint(length))+7)/8 + length)
}

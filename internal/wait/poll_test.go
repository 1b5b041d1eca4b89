package wait

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestPoll(t *testing.T) {
	notYet, failed := errors.New("not yet"), errors.New("failed")
	for name, c := range map[string]struct {
		waiting, last, want error
		cancels             bool
	}{
		"done":                      {waiting: notYet},
		"failed":                    {waiting: notYet, last: failed, want: failed},
		"cancelled with a reason":   {waiting: notYet, last: context.Canceled, want: notYet, cancels: true},
		"cancelled, with no reason": {want: context.Canceled, cancels: true},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		err := Poll(ctx, time.Millisecond, func() (bool, error) {
			if calls++; calls < 3 {
				return false, c.waiting
			} else if c.cancels {
				cancel()
			}
			return !c.cancels, c.last
		})
		cancel()
		if !errors.Is(err, c.want) || calls < 3 {
			t.Errorf("%s: got %v after %d calls, and want %v", name, err, calls, c.want)
		}
	}
}

package wait

import (
	"cmp"
	"context"
	"time"
)

// Poll calls check until it is done, and returns the error of that last call. The pauses start short, and grow to maxPause.
//
// An error from a call that is not done is the reason for the wait. If ctx ends, Poll returns that reason, or else ctx's cause.
func Poll(ctx context.Context, maxPause time.Duration, check func() (done bool, err error)) error {
	var reason error
	for pause := maxPause / 16; ; pause = min(2*pause, maxPause) {
		done, err := check()
		if done {
			return err
		} else if ctx.Err() == nil || reason == nil { // a call that ctx has cut short says less than the one before
			reason = err
		}
		if err := Sleep(ctx, pause); err != nil {
			return cmp.Or(reason, err)
		}
	}
}

package cmd

import (
	"context"
	"fmt"
	"os"
	"time"

	"mrw/internal/wait"
)

// showWaits returns a context under which each long wait for storage is reported on stderr, and
// again every half minute. A master or a worker has its log instead.
func showWaits(ctx context.Context, args []string) context.Context {
	if len(args) > 0 && (args[0] == "master" || args[0] == "join") {
		return ctx
	}
	waits := new(wait.Tracker)
	go func() {
		told := map[string]time.Time{}
		for wait.Sleep(ctx, 250*time.Millisecond) == nil {
			if reason := waits.Longest().For; reason != "" && time.Since(told[reason]) > 30*time.Second {
				told[reason] = time.Now()
				fmt.Fprintln(os.Stderr, "mrw: waiting for", printableLine(reason))
			}
		}
	}()
	return waits.Under(ctx)
}

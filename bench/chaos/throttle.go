package chaos

import (
	"context"
	"os"
	"sync"
	"syscall"
	"time"

	"mrw/bench/private"
	"mrw/wire"
)

// throttle lets the workers' task processes run for on, and stops them for off,
// in turn, until it is released.
func throttle(on, off time.Duration, workers ...*private.Daemon) (release func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := map[int]*os.Process{}
	stopAll := func() {
		for _, w := range workers {
			for _, pid := range childrenOf(w.PID()) {
				if stopped[pid] == nil {
					stopped[pid], _ = os.FindProcess(pid) // it never fails on Unix
					_ = stopped[pid].Signal(syscall.SIGSTOP)
				}
			}
		}
	}
	continueAll := func() {
		for pid, process := range stopped {
			_ = process.Signal(syscall.SIGCONT) // it may have been killed meanwhile
			_ = process.Release()
			delete(stopped, pid)
		}
	}

	var throttling sync.WaitGroup
	stopAll()
	throttling.Go(func() {
		defer continueAll()
		for ctx.Err() == nil {
			for end := time.Now().Add(off); time.Now().Before(end) && ctx.Err() == nil; {
				stopAll() // also those that have just started
				_ = wire.Sleep(ctx, min(20*time.Millisecond, time.Until(end)))
			}
			if on > 0 {
				continueAll()
				_ = wire.Sleep(ctx, on)
			}
		}
	})
	return func() {
		cancel()
		throttling.Wait()
	}
}

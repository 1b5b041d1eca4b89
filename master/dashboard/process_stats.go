package dashboard

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"mrw/wire"
	"mrw/wire/rpc"
)

// statsCache keeps each open page from querying every worker.
type statsCache struct {
	mu     sync.Mutex
	taken  time.Time
	latest map[wire.WorkerID]*wire.ProcessStats
}

const (
	statsTTL     = 2 * time.Second
	statsTimeout = time.Second // so that a frozen worker does not freeze the page
)

// of returns the stats of the workers, with nil for those that do not answer.
func (c *statsCache) of(ctx context.Context, client *rpc.Client, workers []wire.WorkerStatus) map[wire.WorkerID]*wire.ProcessStats {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.taken) < statsTTL {
		return c.latest
	}
	ctx, cancel := context.WithTimeout(ctx, statsTimeout)
	defer cancel()
	answers := make([]*wire.ProcessStats, len(workers))
	var asking errgroup.Group
	asking.SetLimit(64)
	for i, w := range workers {
		asking.Go(func() error {
			answer, err := rpc.GetProcessStats.CallOnce(ctx, client, w.ID)
			if err == nil {
				answers[i] = &answer
			}
			return err
		})
	}
	_ = asking.Wait()
	c.taken = time.Now()
	c.latest = map[wire.WorkerID]*wire.ProcessStats{}
	for i, w := range workers {
		c.latest[w.ID] = answers[i]
	}
	return c.latest
}

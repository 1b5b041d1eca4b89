package master

import (
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"mrw/wire"
)

// healthCache keeps dashboards and scrapers from making the master count blocks all the time.
type healthCache struct {
	counting singleflight.Group
	last     atomic.Pointer[healthCount]
}

type healthCount struct {
	wire.StoreHealth
	// A count is made again after stale, so that counting takes at most 2% of the time. Until expired, callers
	// do not wait for the new one.
	stale, expired time.Time
}

func (c *healthCache) get(count func() wire.StoreHealth) wire.StoreHealth {
	if last, now := c.last.Load(), time.Now(); last == nil || now.After(last.stale) {
		counted := c.counting.DoChan("", func() (any, error) {
			health := count()
			took := time.Since(now)
			c.last.Store(&healthCount{health, now.Add(50 * took), now.Add(100 * took)})
			return nil, nil
		})
		if last == nil || now.After(last.expired) {
			<-counted
		}
	}
	return c.last.Load().StoreHealth
}

package client

import (
	"context"

	"mrw/wire"
	"mrw/wire/rpc"
)

// Workers lists the workers that the master knows of, by rack and name.
func (c *Client) Workers(ctx context.Context) ([]wire.WorkerStatus, error) {
	return rpc.ListWorkers.Call(ctx, c.conn, wire.None{})
}

// Disks describes the blocks and the space of each worker.
func (f *Files) Disks(ctx context.Context) ([]wire.DiskStatus, error) {
	return rpc.ListDisks.Call(ctx, f.master, wire.None{})
}

// StoreHealth sums up the stored files.
func (f *Files) StoreHealth(ctx context.Context) (wire.StoreHealth, error) {
	return rpc.GetStoreHealth.Call(ctx, f.master, wire.None{})
}

// UnreportedBlocks counts the blocks that no worker has reported to a new leader. After the repair delay it is zero,
// and those blocks are missing.
func (f *Files) UnreportedBlocks(ctx context.Context) (int, error) {
	if awaits, err := rpc.AwaitsWorkers.Call(ctx, f.master, wire.None{}); err != nil || !awaits {
		return 0, err
	}
	health, err := f.StoreHealth(ctx)
	return health.Missing, err
}

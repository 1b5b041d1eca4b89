package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"mrw/store/blocks"
	"mrw/wire"
)

// missingPatience is how long a read waits for a block that no worker can give,
// in case one is restarting.
const missingPatience = 10 * time.Second

// Open implements [Store]. The reader keeps to the file that is there now, and
// fails if that is removed.
func (c *Cluster) Open(ctx context.Context, path wire.Path) (Reader, error) {
	entry, err := c.stat(ctx, path, 1)
	if err != nil {
		return nil, err
	} else if entry.Kind != File {
		return nil, wire.Errorf(wire.ErrInvalid, "%s is a folder, not a file", path)
	}
	r := &clusterReader{ctx: ctx, cluster: c, entry: entry}
	if entry.Size > 0 {
		r.located, r.replicas = entry.Layout.Block(0).ID, entry.Layout.Blocks[0]
		blocks.Spread(r.replicas)
	}
	return r, nil
}

type clusterReader struct {
	ctx     context.Context
	cluster *Cluster
	entry   Entry

	mu       sync.Mutex
	window   blocks.Window
	located  wire.BlockID
	replicas []wire.Replica // of that block
	next     int64          // where the last read ended
	ahead    int64          // grows while reads follow each other
}

func (r *clusterReader) Entry() Entry { return r.entry }

func (r *clusterReader) Close() error { return nil }

func (r *clusterReader) ReadAt(p []byte, offset int64) (n int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ahead = min(max(2*r.ahead, int64(len(p))), blocks.MaxWindow)
	if offset != r.next {
		r.ahead = int64(len(p))
	}
	layout := r.entry.Layout
	for r.next = offset; n < len(p); r.next = offset + int64(n) {
		if r.next >= layout.Size {
			return n, io.EOF
		}
		block, within := layout.Block(int(r.next/layout.BlockSize)), r.next%layout.BlockSize
		copied := r.window.CopyTo(p[n:], block.ID, within)
		n += copied
		if copied == 0 {
			if err := r.load(block, within); err != nil {
				return n, fmt.Errorf("block %d of %s cannot be read: %w", block.ID.Index, r.entry.Path, err)
			}
		}
	}
	return n, nil
}

func (r *clusterReader) load(block wire.Block, offset int64) error {
	for tries, deadline := 0, time.Now().Add(missingPatience); ; tries++ {
		err := r.locate(block.ID)
		if err == nil {
			err = r.cluster.source.Load(r.ctx, &r.window, block, r.replicas, offset, r.ahead)
		}
		if !errors.Is(err, wire.ErrMissing) && !errors.Is(err, wire.ErrUnavailable) || time.Now().After(deadline) {
			return err
		}
		r.located = (wire.BlockID{})
		if tries == 0 {
			defer wire.BeginWait(r.ctx, wire.Wait{For: fmt.Sprintf("a missing block: no worker can give block %d of %s", block.ID.Index, r.entry.Path)})()
		}
		if err := wire.Sleep(r.ctx, 250*time.Millisecond); err != nil {
			return err
		}
	}
}

func (r *clusterReader) locate(id wire.BlockID) (err error) {
	if r.located == id {
		return nil
	}
	if r.replicas, err = wire.LocateBlock.Call(r.ctx, r.cluster.master, id); err == nil {
		r.located = id
		blocks.Spread(r.replicas)
	}
	return err
}

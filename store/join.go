package store

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"mrw/wire"
)

// JoinParts makes one part, as [Output.CreatePart] would, of the bytes of several that were made with no name.
// It may use them up.
func (o Output) JoinParts(ctx context.Context, private wire.Path, name string, options Options, sources []wire.Part) (wire.Part, error) {
	switch {
	case o.joinsInCluster(name != ""):
		return o.joinInCluster(ctx, private, options, sources)
	case private.Scheme() == wire.SchemeS3:
		if part, err := o.joinInS3(ctx, private, name, options, sources); !errors.Is(err, errNotCopiedInS3) {
			return part, err
		}
	}
	joined, err := o.CreatePart(ctx, private, name, options)
	if err != nil {
		return wire.Part{}, err
	}
	defer joined.Close()
	if file, isOnDisk := joined.Writer.(diskWriter); isOnDisk {
		joined.size, err = sizeOfParts(sources), file.appendAll(ctx, sources)
	} else {
		err = o.CopyParts(ctx, joined, sources)
	}
	if err != nil {
		return wire.Part{}, err
	}
	err = joined.Commit()
	return joined.Part(), err
}

// JoinCopies reports whether [Output.JoinParts] takes about as long as writing the bytes did.
func (o Output) JoinCopies() bool { return !o.joinsInCluster(true) }

// CopyParts writes the bytes of parts that were made with no name.
func (o Output) CopyParts(ctx context.Context, w io.Writer, sources []wire.Part) error {
	for _, source := range sources {
		entry, err := o.Store.Stat(ctx, source.Path)
		if err != nil {
			return err
		} else if err := checkPartSize(source, entry.Size); err != nil {
			return err
		} else if err := Stream(ctx, o.Store, entry, w, new(atomic.Int64)); err != nil {
			return err
		}
	}
	return nil
}

func checkPartSize(part wire.Part, found int64) error {
	if found != part.Size {
		return wire.Errorf(wire.ErrCorrupt, "%s has %d bytes, and its task wrote %d", part.Path, found, part.Size)
	}
	return nil
}

func sizeOfParts(parts []wire.Part) (total int64) {
	for _, part := range parts {
		total += part.Size
	}
	return total
}

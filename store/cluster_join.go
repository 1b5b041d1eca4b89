package store

import (
	"cmp"
	"context"

	"mrw/wire"
	"mrw/wire/rpc"
)

// concatenator is a [Store] that can join files in the cluster's store without moving their data.
type concatenator interface {
	Concat(ctx context.Context, path wire.Path, options Options, sources []wire.Part) error
}

// joinsInCluster reports whether a part, like its sources, is written to the cluster's store.
func (o Output) joinsInCluster(published bool) bool {
	_, canConcat := o.Store.(concatenator)
	return canConcat && o.Scratch.Scheme() == wire.SchemeCluster && (!published || o.Path.Scheme() != wire.SchemeS3)
}

func (o Output) joinInCluster(ctx context.Context, private wire.Path, options Options, sources []wire.Part) (wire.Part, error) {
	if err := o.Store.(concatenator).Concat(ctx, private, options, sources); err != nil {
		return wire.Part{}, err
	}
	return wire.Part{Path: private, Size: sizeOfParts(sources)}, nil
}

// Concat makes a file of the sources' blocks, in order, and removes the sources. It does all of that or nothing, and
// fails if a source has another size than it is said to have.
func (c *Cluster) Concat(ctx context.Context, path wire.Path, options Options, sources []wire.Part) error {
	request := wire.ConcatRequest{
		UploadRequest: wire.UploadRequest{Name: path.Name(), Replace: options.Replace},
		BlockSize:     cmp.Or(options.BlockSize, wire.DefaultBlockSize),
		Replicas:      cmp.Or(options.Replicas, wire.DefaultReplicas),
	}
	for _, source := range sources {
		if source.Path.Scheme() != wire.SchemeCluster {
			return wire.Errorf(wire.ErrInvalid, "%s is not in the cluster's store", source.Path)
		}
		request.Sources = append(request.Sources, wire.ConcatSource{Name: source.Path.Name(), Size: source.Size})
	}
	_, err := rpc.ConcatFiles.Call(ctx, c.master, request)
	return err
}

// Concat is [Cluster.Concat].
func (r Router) Concat(ctx context.Context, path wire.Path, options Options, sources []wire.Part) error {
	return r.Cluster.Concat(ctx, path, options, sources)
}

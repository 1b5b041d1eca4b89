package master

import (
	"context"
	"time"

	"mrw/internal/wait"
	"mrw/master/namespace"
	"mrw/wire"
	"mrw/wire/rpc"
)

func (f *files) route(r rpc.Router) {
	answer(r, f, rpc.StatFile, func(query wire.StatQuery) (wire.FileInfo, error) {
		info, err := f.ns.Stat(query.Name)
		f.locate(&info, query.Blocks)
		f.noteUse(query.Name, info)
		return info, err
	})
	answer(r, f, rpc.ListFolder, func(query wire.ListQuery) (wire.ListPage, error) {
		page, err := f.ns.List(query)
		for i := range page.Entries {
			f.locate(&page.Entries[i], wire.MaxFileBlocks)
		}
		return page, err
	})
	rpc.SeekFolder.Handle(r, func(_ context.Context, query wire.SeekQuery) (_ wire.SeekResult, err error) {
		var seek func() wire.SeekResult
		f.update(func() { seek, err = f.ns.Seek(query) })
		return seek(), err
	})
	answer(r, f, rpc.LocateBlock, func(id wire.BlockID) (wire.BlockLocation, error) {
		if state, _ := f.ns.BlockState(id); state != namespace.Wanted {
			return wire.BlockLocation{}, wire.Errorf(wire.ErrChanged, "the file has been removed or replaced")
		}
		return f.replicas.Locate(id), nil
	})
	answer(r, f, rpc.SuspectBlock, func(id wire.BlockID) (wire.None, error) {
		f.replicas.Suspect(id)
		return wire.None{}, nil
	})
	answer(r, f, rpc.RenewUpload, func(upload wire.File) (wire.None, error) {
		delete(f.leases, upload.ID) // the next tick starts a new one
		f.replicas.Renew(upload)
		return wire.None{}, nil
	})
	answer(r, f, rpc.KeepStaging, func(job wire.JobID) (wire.None, error) {
		delete(f.unclaimed, job)
		return wire.None{}, nil
	})
	answer(r, f, rpc.GetBalancing, f.balancing)
	answer(r, f, rpc.AwaitsWorkers, func(wire.None) (bool, error) { return f.replicas.AwaitsWorkers(), nil })
	rpc.PlaceBlock.Handle(r, f.place)
	f.routeTrash(r)
	rpc.GetStoreHealth.Handle(r, f.storeHealth)

	rpc.BeginUpload.Handle(r, func(ctx context.Context, request wire.UploadRequest) (wire.FileID, error) {
		result, err := f.change(ctx, namespace.Operation{Begin: &request}, nil)
		return result.Begun, err
	})
	rpc.CommitUpload.Handle(r, f.commit)
	rpc.SetReplicas.Handle(r, f.setReplicas)
	rpc.ReleaseBlocks.Handle(r, f.releaseForeign)
	logged(r, f, rpc.AbortUpload, func(id wire.FileID) namespace.Operation { return namespace.Operation{Abandon: &id} })
	logged(r, f, rpc.MakeFolders, func(name string) namespace.Operation { return namespace.Operation{MakeFolders: name} })
	logged(r, f, rpc.RenameFiles, func(request wire.RenameRequest) namespace.Operation {
		return namespace.Operation{Rename: request.Moves, Removal: request.Removal}
	})
	logged(r, f, rpc.RemoveFiles, func(request wire.RemoveRequest) namespace.Operation {
		return namespace.Operation{Remove: request.Name, Removal: request.Removal}
	})
	logged(r, f, rpc.ConcatFiles, func(request wire.ConcatRequest) namespace.Operation {
		return namespace.Operation{Concat: &namespace.Concat{ConcatRequest: request, Modified: time.Now()}}
	})
}

// answer handles a method that logs nothing.
func answer[Request, Response any](r rpc.Router, f *files, method rpc.Method[Request, Response], do func(Request) (Response, error)) {
	method.Handle(r, func(_ context.Context, request Request) (response Response, err error) {
		f.update(func() { response, err = do(request) })
		return response, err
	})
}

// logged handles a method whose request is simply an operation.
func logged[Request any](r rpc.Router, f *files, method rpc.Method[Request, wire.None], operation func(Request) namespace.Operation) {
	method.Handle(r, func(ctx context.Context, request Request) (wire.None, error) {
		_, err := f.change(ctx, operation(request), nil)
		return wire.None{}, err
	})
}

func (f *files) locate(info *wire.FileInfo, most int) {
	if info.File != nil {
		for index := range min(info.File.BlockCount(), most) {
			info.Blocks = append(info.Blocks, f.replicas.Locate(info.File.Block(index).ID))
		}
	}
}

// reportTimeout is how long a commit waits for workers to report its last blocks. They have
// sent those reports before the writer heard from them.
const reportTimeout = time.Second

func (f *files) commit(ctx context.Context, request wire.CommitRequest) (_ wire.None, err error) {
	pending, deadline := true, time.Now().Add(reportTimeout)
	for delay := 100 * time.Microsecond; pending && err == nil; delay *= 2 {
		f.update(func() {
			if pending = f.replicas.AwaitsReports(request) && time.Now().Before(deadline); !pending {
				err = f.replicas.CheckCommit(request.File)
			}
		})
		if pending && wait.Sleep(ctx, delay) != nil {
			err = errNotLeader
		}
	}
	if err != nil {
		return wire.None{}, err
	}
	request.File.Modified = time.Now()
	commit := namespace.Commit{Name: request.Name, Replace: request.Replace, File: request.File}
	_, err = f.change(ctx, namespace.Operation{Commit: &commit, Removal: request.Removal}, nil)
	return wire.None{}, err
}

func (f *files) storeHealth(context.Context, wire.None) (wire.StoreHealth, error) {
	return f.health.get(func() (health wire.StoreHealth) {
		f.update(func() { health = f.replicas.Health() })
		return health
	}), nil
}

func (f *files) releaseForeign(ctx context.Context, _ wire.None) (blocks int, err error) {
	var foreign []wire.FileID
	f.update(func() { foreign, blocks = f.replicas.Foreign() })
	if blocks > 0 {
		_, err = f.change(ctx, namespace.Operation{ReleaseForeign: foreign}, f.replicas.RecheckForeign)
	}
	return blocks, err
}

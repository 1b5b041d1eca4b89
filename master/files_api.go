package master

import (
	"context"
	"time"

	"mrw/master/namespace"
	"mrw/wire"
)

func (f *files) route(r wire.Router) {
	answer(r, f, wire.StatFile, func(query wire.StatQuery) (wire.FileInfo, error) {
		info, err := f.ns.Stat(query.Name)
		f.locate(&info, query.Blocks)
		f.noteUse(query.Name, info)
		return info, err
	})
	answer(r, f, wire.ListFolder, func(query wire.ListQuery) (wire.ListPage, error) {
		page, err := f.ns.List(query)
		for i := range page.Entries {
			f.locate(&page.Entries[i], wire.MaxFileBlocks)
		}
		return page, err
	})
	answer(r, f, wire.LocateBlock, func(id wire.BlockID) ([]wire.Replica, error) {
		if fate, _ := f.ns.Fate(id); fate != namespace.Wanted {
			return nil, wire.Errorf(wire.ErrNotFound, "the file has been removed or replaced")
		}
		replicas := f.replicas.Locate(id)
		if len(replicas) == 0 && f.replicas.MayReturn(id) {
			return nil, wire.Errorf(wire.ErrUnavailable, "no worker that has it is connected to the master")
		}
		return replicas, nil
	})
	answer(r, f, wire.SuspectBlock, func(id wire.BlockID) (wire.None, error) {
		f.replicas.Suspect(id)
		return wire.None{}, nil
	})
	answer(r, f, wire.RenewUpload, func(id wire.FileID) (wire.None, error) {
		delete(f.leases, id) // the next tick starts a new one
		return wire.None{}, nil
	})
	answer(r, f, wire.KeepStaging, func(job wire.JobID) (wire.None, error) {
		delete(f.unclaimed, job)
		return wire.None{}, nil
	})
	answer(r, f, wire.GetStoreHealth, func(wire.None) (wire.StoreHealth, error) {
		if start := time.Now(); start.After(f.healthExpires) {
			f.health = f.replicas.Health()
			f.healthExpires = start.Add(50 * time.Since(start)) // so that onlookers take at most 2% of the lock
		}
		return f.health, nil
	})
	answer(r, f, wire.PlaceBlock, f.replicas.Place)
	answer(r, f, wire.ListDisks, func(wire.None) ([]wire.DiskStatus, error) { return f.replicas.Disks(), nil })

	wire.BeginUpload.Handle(r, func(ctx context.Context, request wire.UploadRequest) (wire.FileID, error) {
		result, err := f.change(ctx, namespace.Operation{Begin: &request}, nil)
		return result.Begun, err
	})
	wire.CommitUpload.Handle(r, f.commit)
	wire.ReleaseBlocks.Handle(r, f.releaseForeign)
	logged(r, f, wire.AbortUpload, func(id wire.FileID) namespace.Operation { return namespace.Operation{Abandon: &id} })
	logged(r, f, wire.MakeFolders, func(name string) namespace.Operation { return namespace.Operation{MakeFolders: name} })
	logged(r, f, wire.RenameFiles, func(moves []wire.Rename) namespace.Operation { return namespace.Operation{Rename: moves} })
	logged(r, f, wire.RemoveFiles, func(name string) namespace.Operation { return namespace.Operation{Remove: name} })
	logged(r, f, wire.SetReplicas, func(request wire.ReplicasRequest) namespace.Operation {
		return namespace.Operation{SetReplicas: &request}
	})
}

// answer handles a method that logs nothing.
func answer[Request, Response any](r wire.Router, f *files, method wire.Method[Request, Response], do func(Request) (Response, error)) {
	method.Handle(r, func(_ context.Context, request Request) (response Response, err error) {
		f.update(func() { response, err = do(request) })
		return response, err
	})
}

// logged handles a method whose request is simply an operation.
func logged[Request any](r wire.Router, f *files, method wire.Method[Request, wire.None], operation func(Request) namespace.Operation) {
	method.Handle(r, func(ctx context.Context, request Request) (wire.None, error) {
		_, err := f.change(ctx, operation(request), nil)
		return wire.None{}, err
	})
}

func (f *files) locate(info *wire.FileInfo, most int) {
	if info.File != nil {
		for index := range min(info.File.BlockCount(), most) {
			info.Replicas = append(info.Replicas, f.replicas.Locate(info.File.Block(index).ID))
		}
	}
}

func (f *files) commit(ctx context.Context, request wire.CommitRequest) (wire.None, error) {
	request.File.Modified = time.Now()
	commit := namespace.Commit{Name: request.Name, Replace: request.Replace, File: request.File}
	_, err := f.change(ctx, namespace.Operation{Commit: &commit}, func() {
		f.replicas.Written(request.File, request.Holders[:min(len(request.Holders), request.File.BlockCount())])
	})
	return wire.None{}, err
}

func (f *files) releaseForeign(ctx context.Context, _ wire.None) (blocks int, err error) {
	var foreign []wire.FileID
	f.update(func() { foreign, blocks = f.replicas.Foreign() })
	if blocks > 0 {
		_, err = f.change(ctx, namespace.Operation{Disown: foreign}, f.replicas.ReconsiderForeign)
	}
	return blocks, err
}

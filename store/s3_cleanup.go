package store

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync/atomic"

	"github.com/minio/minio-go/v7"

	"mrw/wire"
)

// AbortUploads aborts the multipart uploads that the job's attempts have begun and nobody has completed.
func (o Output) AbortUploads(ctx context.Context) error {
	if o.Path.Scheme() != wire.SchemeS3 {
		return nil
	}
	notes, err := o.Store.List(ctx, o.Scratch)
	if err != nil {
		return ignoreAbsence(err)
	}
	var cannotList atomic.Bool
	return inParallelRequests(ctx, notes, func(ctx context.Context, note Entry) error {
		name, isPending := strings.CutPrefix(note.Path.Base(), pendingPrefix)
		if !isPending {
			return nil
		}
		final, err := o.readNote(ctx, pendingPrefix+name)
		if err != nil {
			return err
		}
		target, err := objectAt(wire.Path(final))
		if err != nil {
			return err
		}
		if !cannotList.Load() {
			if err := target.abortAllUploads(ctx); !errors.Is(err, fs.ErrPermission) {
				return ignoreAbsence(err)
			}
			cannotList.Store(true)
		}
		upload, err := o.readNote(ctx, uploadPrefix+name)
		if err != nil {
			return ignoreAbsence(err)
		}
		return target.abortUpload(ctx, upload)
	})
}

func (o Output) readNote(ctx context.Context, name string) (string, error) {
	return readSmallFile(ctx, o.Store, o.Scratch.Join(name))
}

func (o object) abortAllUploads(ctx context.Context) error {
	for page := (minio.ListMultipartUploadsResult{IsTruncated: true}); page.IsTruncated; {
		keyMarker, uploadMarker := page.NextKeyMarker, page.NextUploadIDMarker
		err := o.call(ctx, func(ctx context.Context, s3 *minio.Core) (err error) {
			page, err = s3.ListMultipartUploads(ctx, o.bucket, o.key, keyMarker, uploadMarker, "", maxPage)
			return err
		})
		for i := 0; i < len(page.Uploads) && err == nil; i++ {
			if upload := page.Uploads[i]; upload.Key == o.key {
				err = o.abortUpload(ctx, upload.UploadID)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

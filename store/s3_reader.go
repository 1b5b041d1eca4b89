package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"

	"mrw/wire"
)

// Open implements [Store]. The reader keeps to the version that is there now.
func (S3) Open(ctx context.Context, path wire.Path) (Reader, error) {
	o, err := objectAt(path)
	if err != nil {
		return nil, err
	}
	info, err := o.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
	if err != nil {
		return nil, o.explain(err)
	}
	return &s3Reader{object: o, ctx: ctx, entry: objectEntry(path, info), etag: info.ETag}, nil
}

// s3Reader asks for longer and longer ranges while reads follow each other.
type s3Reader struct {
	object
	ctx   context.Context
	entry Entry
	etag  string

	mu        sync.Mutex
	body      io.ReadCloser // of the range from next to end, if one is open
	next, end int64
	ahead     int64
}

const (
	maxS3Range = 32 << 20
	// The client repeats a request that fails, but not a body that breaks off.
	maxS3BodyTries = 4
)

func (r *s3Reader) Entry() Entry { return r.entry }

func (r *s3Reader) Close() error {
	if r.body != nil {
		r.body.Close()
		r.body = nil
	}
	return nil
}

func (r *s3Reader) ReadAt(p []byte, offset int64) (n int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if offset != r.next {
		r.Close()
		r.next, r.ahead = offset, 0
	}
	for breaks := 0; n < len(p); {
		if r.next >= r.entry.Size {
			return n, io.EOF
		}
		if r.body == nil {
			if err := r.request(int64(len(p) - n)); err != nil {
				return n, err
			}
		}
		body := r.body
		stalled := time.AfterFunc(wire.StallTimeout, func() { body.Close() })
		got, err := body.Read(p[n:])
		stalled.Stop()
		n, r.next = n+got, r.next+int64(got)
		if err != nil || r.next == r.end {
			r.Close()
		}
		if err != nil && r.next < r.end {
			breaks++
			if breaks == maxS3BodyTries {
				return n, fmt.Errorf("%s: the transfer keeps breaking off: %s", r.path, err.Error())
			}
		}
	}
	return n, nil
}

func (r *s3Reader) request(wanted int64) (err error) {
	r.ahead = max(min(4*r.ahead, maxS3Range), wanted)
	r.end = min(r.next+r.ahead, r.entry.Size)
	var options minio.GetObjectOptions
	if err := errors.Join(options.SetRange(r.next, r.end-1), options.SetMatchETag(r.etag)); err != nil {
		return err
	}
	if r.body, _, _, err = r.GetObject(r.ctx, r.bucket, r.key, options); minio.ToErrorResponse(err).StatusCode == http.StatusPreconditionFailed {
		return errChanged
	}
	return r.explain(err)
}

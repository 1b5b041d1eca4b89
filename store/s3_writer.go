package store

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7"

	"mrw/wire"
)

// Create implements [Store].
func (S3) Create(ctx context.Context, path wire.Path, options Options) (Writer, error) {
	o, err := objectAt(path)
	w := &s3Writer{object: o, ctx: ctx}
	if !options.Replace {
		w.final.SetMatchETagExcept("*")
	}
	return w, err
}

// s3Writer holds one piece of a multipart upload in memory.
type s3Writer struct {
	object
	ctx            context.Context
	initial, final minio.PutObjectOptions
	// If deferred, Commit leaves the upload for a publication to complete.
	deferred  bool
	piece     []byte
	upload    string
	sent      []minio.CompletePart
	committed bool
}

// pieceSize starts at the least that S3 takes, and grows because it takes only 10,000.
func (w *s3Writer) pieceSize() int { return 5 << 20 << min(len(w.sent)/1000, 8) }

func (w *s3Writer) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		more := min(len(p)-n, w.pieceSize()-len(w.piece))
		w.piece, n = append(w.piece, p[n:][:more]...), n+more
		if len(w.piece) == w.pieceSize() {
			err = w.sendPiece()
		}
	}
	return n, err
}

// checksum lets the server refuse a piece that was damaged on the way.
func (w *s3Writer) checksum() string {
	sum := md5.Sum(w.piece)
	return base64.StdEncoding.EncodeToString(sum[:])
}

func (w *s3Writer) sendPiece() (err error) {
	if w.upload == "" {
		if w.upload, err = w.NewMultipartUpload(w.ctx, w.bucket, w.key, w.initial); err != nil {
			return w.explain(err)
		}
	}
	number := len(w.sent) + 1
	part, err := w.PutObjectPart(w.ctx, w.bucket, w.key, w.upload, number, bytes.NewReader(w.piece), int64(len(w.piece)),
		minio.PutObjectPartOptions{Md5Base64: w.checksum()})
	w.piece = w.piece[:0]
	w.sent = append(w.sent, minio.CompletePart{PartNumber: number, ETag: part.ETag})
	return w.explain(err)
}

func (w *s3Writer) Commit() (err error) {
	if w.upload == "" && !w.deferred {
		_, err = w.PutObject(w.ctx, w.bucket, w.key, bytes.NewReader(w.piece), int64(len(w.piece)), w.checksum(), "", w.final)
	} else {
		if len(w.piece) > 0 || w.upload == "" {
			if err := w.sendPiece(); err != nil {
				return err
			}
		}
		if !w.deferred {
			_, err = w.CompleteMultipartUpload(w.ctx, w.bucket, w.key, w.upload, w.sent, w.final)
		}
	}
	w.committed = err == nil
	if minio.ToErrorResponse(err).StatusCode == http.StatusPreconditionFailed {
		return wire.Errorf(wire.ErrExists, "%s already exists", w.path)
	}
	return w.explain(err)
}

func (w *s3Writer) Close() error {
	if w.committed || w.upload == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.ctx), 5*time.Second)
	defer cancel()
	return w.explain(w.AbortMultipartUpload(ctx, w.bucket, w.key, w.upload))
}

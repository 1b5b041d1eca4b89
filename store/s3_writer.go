package store

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io/fs"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/minio/minio-go/v7"

	"mrw/wire"
)

// A piece is what S3 calls a part of a multipart upload; here a part is a job's file.
// Cloudflare R2 wants all pieces but the last to have one size. So they grow only in a file
// of unknown size that has used up half of the pieces that S3 allows.
const (
	maxPieces         = 10_000
	equalPieces       = maxPieces / 2
	piecesPerDoubling = 500
	minPieceSize      = 5 << 20 // the least that S3 takes
	defaultPieceSize  = 8 << 20 // a task may hold one for each of its outputs
	maxPieceSize      = 1 << 30
	maxObjectSize     = 5 << 40
)

// writerHeader names the writer of an object. It tells whether a request whose answer was lost took effect.
const writerHeader = "Mrw-Writer"

// Create implements [Store].
func (S3) Create(ctx context.Context, path wire.Path, options Options) (Writer, error) {
	if options.Size > maxObjectSize {
		return nil, wire.Errorf(wire.ErrInvalid, "%s would have %s, and a file in S3 has at most %s", path, humanize.IBytes(uint64(options.Size)), humanize.IBytes(maxObjectSize))
	}
	w, err := newS3Writer(ctx, path)
	if err != nil {
		return nil, err
	}
	w.exclusive = !options.Replace
	w.pieceSize, w.sized = max(w.pieceSize, ceilDiv(options.Size, maxPieces)), options.Size > 0
	return w, nil
}

func newS3Writer(ctx context.Context, path wire.Path) (*s3Writer, error) {
	o, err := objectAt(path)
	if err != nil {
		return nil, err
	}
	return &s3Writer{object: o, ctx: ctx, id: wire.NewID[string](), pieceSize: o.pieceSize}, nil
}

// s3Writer holds one piece of a multipart upload in memory.
type s3Writer struct {
	object
	ctx       context.Context
	id        string // for writerHeader
	exclusive bool   // it must not replace an object
	pieceSize int64
	sized     bool // the file fits in pieces of that size
	// If deferred is set, Commit leaves the upload for a publication to complete.
	// It is called with the upload's ID before any data is sent.
	deferred func(upload string) error

	piece     []byte
	upload    string
	sent      []minio.CompletePart
	err       error // once it is set, nothing more is sent
	committed bool
}

func (w *s3Writer) Write(p []byte) (n int, err error) {
	for n < len(p) && w.err == nil {
		switch room := int(w.pieceSize) - len(w.piece); {
		case room > 0:
			more := p[n:][:min(len(p)-n, room)]
			if size := len(w.piece) + len(more); size > cap(w.piece) { // append would overshoot, and leave more garbage
				w.piece = append(make([]byte, 0, min(4*int64(size), w.pieceSize)), w.piece...)
			}
			w.piece, n = append(w.piece, more...), n+len(more)
		case len(w.sent) == maxPieces-1:
			w.err = wire.Errorf(wire.ErrInvalid, "%s is too large for an upload to S3 of %d parts: raise %s, or write more and smaller files", w.path, maxPieces, pieceSizeVariable)
		default:
			w.err = w.sendPiece()
			if count := len(w.sent); !w.sized && count >= equalPieces && count%piecesPerDoubling == 0 {
				w.pieceSize = min(2*w.pieceSize, maxPieceSize)
			}
		}
	}
	return n, w.err
}

// checksums let the server refuse a piece that was damaged on the way. An empty piece is signed
// by its SHA-256, because minio-go's streaming signature would send it with no Content-Length.
func (w *s3Writer) checksums() minio.PutObjectPartOptions {
	sum := md5.Sum(w.piece)
	sums := minio.PutObjectPartOptions{Md5Base64: base64.StdEncoding.EncodeToString(sum[:])}
	if len(w.piece) == 0 {
		sum := sha256.Sum256(nil)
		sums.Sha256Hex, sums.DisableContentSha256 = hex.EncodeToString(sum[:]), true
	}
	return sums
}

func (w *s3Writer) metadata() minio.PutObjectOptions {
	return minio.PutObjectOptions{UserMetadata: map[string]string{writerHeader: w.id}}
}

func (w *s3Writer) beginUpload() error {
	err := w.call(w.ctx, func(ctx context.Context, s3 *minio.Core) (err error) {
		w.upload, err = s3.NewMultipartUpload(ctx, w.bucket, w.key, w.metadata())
		return err
	})
	if err != nil || w.deferred == nil {
		return err
	}
	return w.deferred(w.upload)
}

func (w *s3Writer) sendPiece() error {
	if w.upload == "" {
		if err := w.beginUpload(); err != nil {
			return err
		}
	}
	sent, err := w.putPiece(w.ctx, len(w.sent)+1)
	if err == nil {
		w.piece, w.sent = w.piece[:0], append(w.sent, sent)
	}
	return err
}

func (w *s3Writer) putPiece(ctx context.Context, number int) (sent minio.CompletePart, err error) {
	sums := w.checksums()
	err = w.call(ctx, func(ctx context.Context, s3 *minio.Core) error {
		part, err := s3.PutObjectPart(ctx, w.bucket, w.key, w.upload, number, bytes.NewReader(w.piece), int64(len(w.piece)), sums)
		sent = minio.CompletePart{PartNumber: number, ETag: part.ETag}
		return err
	})
	return sent, err
}

func (w *s3Writer) Commit() error {
	if w.err == nil {
		w.err = w.commit()
	}
	if errors.Is(w.err, errPrecondition) {
		w.err = wire.Errorf(wire.ErrExists, "%s already exists", w.path)
	}
	w.committed, w.piece = w.err == nil, nil
	return w.err
}

func (w *s3Writer) commit() error {
	if w.upload == "" && w.deferred == nil {
		return w.put()
	}
	if len(w.piece) > 0 || len(w.sent) == 0 { // a join has sent all of its pieces
		if err := w.sendPiece(); err != nil {
			return err
		}
	}
	if w.deferred != nil {
		return nil
	}
	var options minio.PutObjectOptions
	if w.exclusive {
		options.SetMatchETagExcept("*")
	}
	return w.completeUpload(w.ctx, wire.Upload{ID: w.upload, Writer: w.id}, w.sent, options)
}

func (w *s3Writer) put() error {
	sums, options := w.checksums(), w.metadata()
	options.DisableContentSha256 = sums.DisableContentSha256
	if w.exclusive {
		options.SetMatchETagExcept("*")
	}
	return w.callOnce(w.ctx, w.id, func(ctx context.Context, s3 *minio.Core) error {
		_, err := s3.PutObject(ctx, w.bucket, w.key, bytes.NewReader(w.piece), int64(len(w.piece)), sums.Md5Base64, sums.Sha256Hex, options)
		return err
	})
}

func (o object) completeUpload(ctx context.Context, upload wire.Upload, pieces []minio.CompletePart, options minio.PutObjectOptions) error {
	return o.callOnce(ctx, upload.Writer, func(ctx context.Context, s3 *minio.Core) error {
		_, err := s3.CompleteMultipartUpload(ctx, o.bucket, o.key, upload.ID, pieces, options)
		return err
	})
}

// callOnce is call for a request that creates the object. S3 refuses a retry of one that has
// taken effect, so a refusal counts as success if this writer has made the object.
func (o object) callOnce(ctx context.Context, writer string, request s3Request) error {
	refusal := o.call(ctx, request)
	if refusal == nil || errors.Is(refusal, wire.ErrUnavailable) || errors.Is(refusal, fs.ErrPermission) {
		return refusal
	}
	if written, err := o.isWrittenBy(ctx, writer); written || errors.Is(err, wire.ErrUnavailable) {
		return err
	}
	return refusal
}

func (o object) isWrittenBy(ctx context.Context, writer string) (bool, error) {
	info, err := o.head(ctx)
	return err == nil && info.UserMetadata[writerHeader] == writer, ignoreAbsence(o.unlessAbsent(ctx, err))
}

// abortGrace is how long an abort is tried once the writer's context has ended, or S3 has been given up on.
const abortGrace = 5 * time.Second

func (w *s3Writer) Close() error {
	if w.committed || w.upload == "" {
		return nil
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(w.ctx))
	defer cancel()
	hurry := func() { time.AfterFunc(abortGrace, cancel) }
	defer context.AfterFunc(w.ctx, hurry)()
	if errors.Is(w.err, wire.ErrUnavailable) {
		hurry()
	}
	return w.abortUpload(ctx, w.upload)
}

func (o object) abortUpload(ctx context.Context, upload string) error {
	return ignoreAbsence(o.call(ctx, func(ctx context.Context, s3 *minio.Core) error {
		return s3.AbortMultipartUpload(ctx, o.bucket, o.key, upload)
	}))
}

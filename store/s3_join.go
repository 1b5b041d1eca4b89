package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"mrw/wire"
)

// A join in S3 is a multipart upload. The server copies each piece that lies within one source (UploadPartCopy).
// A source that is too small to be a piece is downloaded, with as much of those after it as fills one.
const (
	// copiedPieceSize is small enough for a slow server to copy before the request counts as idle.
	copiedPieceSize = 64 << 20
	parallelCopies  = 8
)

// errNotCopiedInS3 says that the server has nothing to copy or has refused to, and that no upload is left of the try.
var errNotCopiedInS3 = errors.New("S3 has not copied the parts")

// joinInS3 is [Output.JoinParts] with as few bytes as possible passing through this process.
func (o Output) joinInS3(ctx context.Context, private wire.Path, name string, options Options, sources []wire.Part) (wire.Part, error) {
	scratch, err := objectAt(private)
	if err != nil {
		return wire.Part{}, err
	}
	pieces := planJoin(sources, scratch.wantsEqualPieces())
	if !slices.ContainsFunc(pieces, joinPiece.isCopied) {
		return wire.Part{}, errNotCopiedInS3
	}
	if err := inParallelRequests(ctx, sources, o.checkSource); err != nil {
		return wire.Part{}, err
	}
	joined, err := o.CreatePart(ctx, private, name, options)
	if err != nil {
		return wire.Part{}, err
	}
	defer joined.Close()
	w, isInS3 := joined.Writer.(*s3Writer)
	if !isInS3 {
		return wire.Part{}, errNotCopiedInS3
	}
	joined.size = sizeOfParts(sources)
	w.err = w.sendJoined(pieces, joined.size)
	// Servers refuse in many ways. If the cause is another, the plain copy meets it too.
	if err = joined.Commit(); err != nil && ctx.Err() == nil && !errors.Is(err, wire.ErrUnavailable) {
		err = errNotCopiedInS3
	}
	return joined.Part(), err
}

// wantsEqualPieces goes by the endpoint, because R2 refuses unequal pieces only when the upload is
// completed. For a part with a name that is during publishing, which is too late for a plain copy.
func (c *s3Client) wantsEqualPieces() bool {
	return strings.HasSuffix(c.endpoint.Hostname(), ".r2.cloudflarestorage.com")
}

func (o Output) checkSource(ctx context.Context, source wire.Part) error {
	entry, err := o.Store.Stat(ctx, source.Path)
	if err != nil {
		return err
	}
	return checkPartSize(source, entry.Size)
}

// joinPiece is the ranges that make one piece of the upload.
type joinPiece []sourceRange

type sourceRange struct {
	source         wire.Part
	offset, length int64
}

func (p joinPiece) size() (total int64) {
	for _, from := range p {
		total += from.length
	}
	return total
}

// isCopied is false within a small source too, because Amazon copies no range of one.
func (p joinPiece) isCopied() bool { return len(p) == 1 && p[0].source.Size >= minPieceSize }

// planJoin makes the smallest pieces larger only if there would be too many.
func planJoin(sources []wire.Part, equal bool) []joinPiece {
	if pieces := cutPieces(sources, minPieceSize, equal); len(pieces) <= maxPieces {
		return pieces
	}
	return cutPieces(sources, max(ceilDiv(sizeOfParts(sources), maxPieces), minPieceSize), equal)
}

// cutPieces gives every piece but the last at least the least size, and just that size if equal is set or it has several ranges.
func cutPieces(sources []wire.Part, least int64, equal bool) (pieces []joinPiece) {
	var lacking int64 // by the newest piece
	for _, source := range sources {
		for offset := int64(0); offset < source.Size; {
			left := source.Size - offset
			if lacking == 0 {
				pieces, lacking = append(pieces, nil), least
				if !equal && left > least { // pieces of about one size, which leave nothing of this source over
					lacking = left / ceilDiv(left, max(copiedPieceSize, 2*least))
				}
			}
			newest, length := &pieces[len(pieces)-1], min(left, lacking)
			*newest = append(*newest, sourceRange{source, offset, length})
			offset, lacking = offset+length, lacking-length
		}
	}
	return pieces
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

// sendJoined holds one piece in memory, as any writer does. The server copies the others meanwhile.
func (w *s3Writer) sendJoined(pieces []joinPiece, size int64) error {
	if err := w.beginUpload(); err != nil {
		return err
	}
	w.sent = make([]minio.CompletePart, len(pieces))
	group, ctx := errgroup.WithContext(w.ctx)
	group.SetLimit(1 + parallelCopies)
	group.Go(func() (err error) {
		for i := 0; i < len(pieces) && err == nil; i++ {
			if !pieces[i].isCopied() {
				w.sent[i], err = w.reuploadPiece(ctx, i+1, pieces[i])
			}
		}
		return err
	})
	for i := 0; i < len(pieces) && ctx.Err() == nil; i++ {
		if pieces[i].isCopied() {
			group.Go(func() (err error) {
				w.sent[i], err = w.copyPiece(ctx, i+1, pieces[i][0])
				return err
			})
		}
	}
	if err := cmp.Or(group.Wait(), context.Cause(w.ctx)); err != nil {
		return err
	}
	// A server that ignores the range of a copy would otherwise go unnoticed.
	listed, err := w.uploaded(w.ctx, wire.Part{Size: size, Upload: &wire.Upload{ID: w.upload}})
	if err == nil && listed == nil {
		err = errNotCopiedInS3
	}
	return err
}

func (w *s3Writer) copyPiece(ctx context.Context, number int, from sourceRange) (sent minio.CompletePart, err error) {
	source, err := objectAt(from.source.Path)
	if err != nil {
		return sent, err
	}
	if from.length == from.source.Size {
		from.length = -1 // no range
	}
	err = w.call(ctx, func(ctx context.Context, s3 *minio.Core) error {
		part, err := s3.CopyObjectPart(ctx, source.bucket, source.key, w.bucket, w.key, w.upload, number, from.offset, from.length, nil)
		sent = minio.CompletePart{PartNumber: number, ETag: part.ETag}
		return err
	})
	return sent, err
}

func (w *s3Writer) reuploadPiece(ctx context.Context, number int, piece joinPiece) (minio.CompletePart, error) {
	defer func() { w.piece = w.piece[:0] }()
	w.piece = slices.Grow(w.piece, int(piece.size()))[:piece.size()]
	free := w.piece
	group, downloads := errgroup.WithContext(ctx)
	group.SetLimit(parallelCopies)
	for _, from := range piece {
		into := free[:from.length]
		free = free[from.length:]
		group.Go(func() error { return from.download(downloads, into) })
	}
	if err := group.Wait(); err != nil {
		return minio.CompletePart{}, err
	}
	return w.putPiece(ctx, number)
}

func (r sourceRange) download(ctx context.Context, into []byte) error {
	file, err := S3{}.Open(ctx, r.source.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.ReadFull(io.NewSectionReader(file, r.offset, r.length), into)
	return err
}

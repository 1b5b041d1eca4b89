package store

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"

	"mrw/wire"
)

// S3 is the [Store] of s3:// paths. A folder is a prefix that some key has. Each process
// takes the endpoint and the credentials from its own environment, so they are never sent to another node.
// An error for a request that the credentials do not allow matches [fs.ErrPermission].
type S3 struct{}

func objectEntry(path wire.Path, info minio.ObjectInfo) Entry {
	version := fnv.New64a()
	version.Write([]byte(strings.Trim(info.ETag, `"`)))
	return Entry{Path: path, Kind: File, Size: info.Size, Modified: info.LastModified, Version: int64(version.Sum64())}
}

// head may be denied for a key that does not exist: S3 answers 404 only if the credentials may list the whole bucket.
func (o object) head(ctx context.Context) (info minio.ObjectInfo, err error) {
	err = o.call(ctx, func(ctx context.Context, s3 *minio.Core) (err error) {
		info, err = s3.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
		return err
	})
	return info, err
}

// maxPage is the most keys, parts or uploads that S3 lists at once.
const maxPage = 1000

// pages lists the keys that start with a prefix, and with a delimiter also the prefixes
// below it. A page that fails is asked for again by itself. No page is empty.
func (o object) pages(ctx context.Context, prefix, delimiter string, size int) iter.Seq2[[]minio.ObjectInfo, error] {
	return func(yield func([]minio.ObjectInfo, error) bool) {
		for page := (minio.ListBucketV2Result{IsTruncated: true}); page.IsTruncated; {
			token := page.NextContinuationToken
			err := o.call(ctx, func(_ context.Context, s3 *minio.Core) (err error) {
				page, err = s3.ListObjectsV2(o.bucket, prefix, "", token, delimiter, size)
				return err
			})
			if err != nil {
				yield(nil, err)
				return
			}
			for _, folder := range page.CommonPrefixes {
				page.Contents = append(page.Contents, minio.ObjectInfo{Key: folder.Prefix})
			}
			if len(page.Contents) > 0 && !yield(page.Contents, nil) {
				return
			}
		}
	}
}

// firstKey returns "" if no key starts with the prefix.
func (o object) firstKey(ctx context.Context, prefix string) (string, error) {
	for page, err := range o.pages(ctx, prefix, "/", 1) {
		if err != nil {
			return "", err
		}
		return page[0].Key, nil
	}
	return "", nil
}

// Stat implements [Store].
func (S3) Stat(ctx context.Context, path wire.Path) (Entry, error) {
	o, err := objectAt(path)
	if err != nil {
		return Entry{}, err
	}
	o.probing = true
	return o.stat(ctx)
}

func (o object) stat(ctx context.Context) (Entry, error) {
	var denied error
	if o.key != "" {
		switch info, err := o.head(ctx); {
		case err == nil:
			return objectEntry(o.path, info), nil
		case errors.Is(err, fs.ErrPermission):
			denied = err
		case !errors.Is(err, fs.ErrNotExist):
			return Entry{}, err
		}
	}
	if inside, err := o.firstKey(ctx, o.prefix()); err != nil {
		return Entry{}, err
	} else if inside != "" || o.key == "" {
		return Entry{Path: o.path, Kind: Folder}, nil
	}
	if denied != nil {
		// If this is denied too, the credentials are for just this folder, which is empty.
		if first, err := o.firstKey(ctx, o.key); first == o.key {
			return Entry{}, denied
		} else if err != nil && !errors.Is(err, fs.ErrPermission) {
			return Entry{}, err
		}
	}
	return Entry{}, o.notFound()
}

// unlessAbsent replaces a denial with [wire.ErrNotFound] if listing shows that nothing is at the path.
func (o object) unlessAbsent(ctx context.Context, err error) error {
	if errors.Is(err, fs.ErrPermission) {
		if _, absent := o.stat(ctx); errors.Is(absent, fs.ErrNotExist) {
			return absent
		}
	}
	return err
}

// List implements [Store].
func (S3) List(ctx context.Context, dir wire.Path) (entries []Entry, err error) {
	o, err := objectAt(dir)
	if err != nil {
		return nil, err
	}
	o.probing = true
	for page, err := range o.pages(ctx, o.prefix(), "/", maxPage) {
		if err != nil {
			return nil, err
		}
		for _, info := range page {
			name, isFolder := strings.CutSuffix(strings.TrimPrefix(info.Key, o.prefix()), "/")
			switch path := dir.Join(name); {
			case info.Key == o.prefix(): // the marker that consoles make for a folder
			case path.Dir() != dir || path.Base() != name:
				return nil, wire.Errorf(wire.ErrInvalid, "%s holds the key %q, which no path can name", dir, info.Key)
			case isFolder:
				entries = append(entries, Entry{Path: path, Kind: Folder})
			default:
				entries = append(entries, objectEntry(path, info))
			}
		}
	}
	markIfPublishing(entries)
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Path, b.Path) })
	return entries, nil
}

// Resolve implements [Store]. There are no links.
func (S3) Resolve(_ context.Context, path wire.Path) (wire.Path, error) { return path, nil }

// MkdirAll implements [Store]. It does nothing, because a folder exists once it has a file.
func (S3) MkdirAll(context.Context, wire.Path) error { return nil }

// Sync implements [Store]. An object is durable before anyone can see it.
func (S3) Sync(context.Context, wire.Path) error { return nil }

// Rename implements [Store], by refusing.
func (S3) Rename(context.Context, ...Move) error {
	return wire.Errorf(wire.ErrInvalid, "S3 cannot rename: copy, and then remove")
}

// RemoveAll implements [Store]. It removes an output's success marker before its parts.
func (S3) RemoveAll(ctx context.Context, target wire.Path) error {
	o, err := objectAt(target)
	if err != nil {
		return err
	}
	for page, err := range o.pages(ctx, o.prefix(), "", maxPage) {
		if err != nil {
			return err
		}
		var markers, others []string
		for _, info := range page {
			if path.Base(info.Key) == SuccessMarker {
				markers = append(markers, info.Key)
			} else {
				others = append(others, info.Key)
			}
		}
		for _, keys := range [][]string{markers, others} {
			if err := inParallelRequests(ctx, keys, o.removeKey); err != nil {
				return err
			}
		}
	}
	if o.key == "" {
		return nil
	}
	// Credentials for a folder do not cover a key of the same name.
	return ignoreAbsence(o.unlessAbsent(ctx, o.removeKey(ctx, o.key)))
}

// removeKey deletes one key of the object's bucket. Not every server can delete in bulk.
func (o object) removeKey(ctx context.Context, key string) error {
	o.path = wire.SchemeS3.Path(o.bucket + "/" + key) // for errors
	return ignoreAbsence(o.call(ctx, func(ctx context.Context, s3 *minio.Core) error {
		return s3.RemoveObject(ctx, o.bucket, key, minio.RemoveObjectOptions{})
	}))
}

package records

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"mrw/wire"
)

// compression is a format of files, known by their extension. Every reader goes on
// through concatenated members, and fails on a file that is cut short.
type compression struct {
	name       wire.OutputCompression
	extensions []string // the first is for output
	reader     func(*bufio.Reader) (io.Reader, error)
	writer     func(io.Writer) (io.WriteCloser, error)
}

const lz4Mark = "\x04\x22\x4d\x18"

var compressions = []compression{
	{
		wire.Gzip, []string{".gz", ".tgz"},
		func(r *bufio.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	},
	{
		wire.Zstd, []string{".zst", ".zstd"},
		// With a concurrency of one there is no goroutine to close.
		func(r *bufio.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
		func(w io.Writer) (io.WriteCloser, error) {
			return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
		},
	},
	{
		wire.LZ4, []string{".lz4"},
		func(r *bufio.Reader) (io.Reader, error) { return lz4.NewReader(r), nil },
		func(w io.Writer) (io.WriteCloser, error) {
			frames := lz4.NewWriter(w)
			return frames, frames.Apply(lz4.BlockSizeOption(lz4.Block256Kb))
		},
	},
	{
		wire.Deflate, []string{".deflate"},
		func(r *bufio.Reader) (io.Reader, error) { return &zlibMembers{source: r}, nil },
		func(w io.Writer) (io.WriteCloser, error) { return zlib.NewWriter(w), nil },
	},
	{name: "bzip2", extensions: []string{".bz2"}, reader: func(r *bufio.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
}

func compressionOf(file wire.Path) (compression, bool) {
	extension := extensionOf(file)
	for _, c := range compressions {
		if slices.Contains(c.extensions, extension) {
			return c, true
		}
	}
	return compression{}, false
}

// IsCompressed goes by the file's extension.
func IsCompressed(file wire.Path) bool {
	_, is := compressionOf(file)
	return is
}

// Decompressed reads a file as its extension says.
func Decompressed(file *io.SectionReader, name wire.Path) (io.Reader, error) {
	c, is := compressionOf(name)
	if !is || file.Size() == 0 {
		return file, nil
	}
	head := make([]byte, len(lz4Mark))
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return c.decompress(file, head)
}

// Compressor returns the extension of a kind of output, and how to start a file of
// it. With no compression, both are zero.
func Compressor(name wire.OutputCompression) (extension string, start func(io.Writer) (io.WriteCloser, error)) {
	for _, c := range compressions {
		if c.name == name {
			return c.extensions[0], c.writer
		}
	}
	return "", nil
}

func (c compression) decompress(source io.Reader, head []byte) (io.Reader, error) {
	if c.name == wire.LZ4 && !bytes.HasPrefix(head, []byte(lz4Mark)) {
		return nil, wire.Errorf(wire.ErrInvalid, "the file is not in lz4's frame format; if it is in Hadoop's lz4 framing, %s", decompressFirst)
	}
	d := &decompressor{name: c.name}
	var err error
	d.Reader, err = c.reader(bufio.NewReaderSize(readerFunc(func(p []byte) (int, error) {
		n, err := source.Read(p)
		if !errors.Is(err, io.EOF) {
			d.sourceErr = cmp.Or(d.sourceErr, err)
		}
		return n, err
	}), 64<<10))
	if err != nil {
		return nil, d.blame(err)
	}
	return d, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// decompressor tells a file that is damaged from one that could not be read.
type decompressor struct {
	io.Reader
	name      wire.OutputCompression
	sourceErr error
}

func (d *decompressor) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
		err = d.blame(err)
	}
	return n, err
}

func (d *decompressor) blame(err error) error {
	return cmp.Or(d.sourceErr, wire.Errorf(wire.ErrInvalid, "the file is cut short, damaged or not %s: %v", d.name, err))
}

// zlibMembers reads one zlib stream after another, which is Hadoop's .deflate.
type zlibMembers struct {
	source *bufio.Reader
	member io.Reader
}

func (z *zlibMembers) Read(p []byte) (n int, err error) {
	if z.member == nil {
		if _, err := z.source.Peek(1); err != nil {
			return 0, err
		}
		if z.member, err = zlib.NewReader(z.source); err != nil {
			return 0, err
		}
	}
	if n, err = z.member.Read(p); errors.Is(err, io.EOF) {
		z.member, err = nil, nil
	}
	return n, err
}

package records

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"mrw/wire"
)

// headSize is enough for any compressed data to have a NUL in it.
const headSize = 4 << 10

const (
	decompressFirst = "decompress it first"
	exportFirst     = "export it as text first"
)

// renameTo is the advice for compressed data without its extension. A pipe has no name to change.
func renameTo(extension string) string {
	return "name it " + extension + ", or decompress it first if it comes from a pipe"
}

// notText lists what people mistake for text. Read as lines, it would give a
// plausible and wrong result. Some formats have no magic number, only their extension.
var notText = []struct{ magic, extension, name, advice string }{
	{"\x1f\x8b", "", "gzip-compressed", renameTo(".gz")},
	{zstdMagic, "", "zstd-compressed", renameTo(".zst")},
	{lz4Magic, "", "lz4-compressed", renameTo(".lz4")},
	{lz4LegacyMagic, "", "lz4-compressed", renameTo(".lz4")},
	{"\x50" + skippableMagic, "", "zstd- or lz4-compressed", renameTo(".zst or .lz4")},
	{xzMagic, "", "xz-compressed", renameTo(".xz")},
	{"\x5d\x00\x00", "", "lzma-compressed", renameTo(".lzma")},
	{snappyMagic, "", "snappy-compressed", renameTo(".snappy")},
	{"\x89LZO\x00", ".lzo", "LZO-compressed", decompressFirst},
	{"\x89LZO\x00", ".lzo_deflate", "LZO-compressed", decompressFirst},
	{"PK\x03\x04", ".zip", "a zip archive, or an Office document", "unpack it, or " + exportFirst},
	{"7z\xbc\xaf\x27\x1c", "", "a 7z archive", "unpack it first"},
	{"PAR1\x15", ".parquet", "a Parquet file", "`mrw run convert` writes it as CSV or JSON Lines"},
	{"SEQ\x06", "", "a SequenceFile", "`mrw run convert --to tsv` writes it as text, streaming reads it with " +
		"-inputformat SequenceFileAsTextInputFormat, and a Go job with jobs.SequenceFile"},
	{"Obj\x01", "", "an Avro file", exportFirst},
	{"\xd0\xcf\x11\xe0", "", "an Office document", exportFirst},
	{"%PDF-1.", "", "a PDF document", exportFirst},
	{"\xff\xfe\x00\x00", "", "UTF-32", "save it as UTF-8 first"},
	{"\x00\x00\xfe\xff", "", "UTF-32", "save it as UTF-8 first"},
}

var bzip2Magic = regexp.MustCompile(`^BZh[1-9]1AY&SY`)

func extensionOf(file wire.Path) string { return strings.ToLower(path.Ext(file.Name())) }

// checkText refuses a file that is plainly not text: by name if it can, and otherwise for a NUL in
// its head, unless a byte order mark or the user has named the encoding, or the delimiter has a NUL.
func checkText(file wire.Path, head []byte, as Text) error {
	refuse := func(name, advice string) error {
		return wire.Errorf(wire.ErrInvalid, "the file is %s: %s", name, advice)
	}
	extension, text := extensionOf(file), string(head)
	for _, form := range notText {
		if strings.HasPrefix(text, form.magic) || extension != "" && extension == form.extension {
			return refuse(form.name, form.advice)
		}
	}
	switch {
	case bzip2Magic.Match(head):
		return refuse("bzip2-compressed", renameTo(".bz2"))
	case len(text) >= 265 && (text[257:265] == "ustar\x0000" || text[257:265] == "ustar  \x00"):
		return refuse("a tar archive", "unpack it first")
	case as.Encoding == "" && !strings.Contains(as.Delimiter, "\x00") && !isUTF16(head) && strings.Contains(text, "\x00"):
		return refuse(fmt.Sprintf("not text, or is UTF-16 with no byte order mark, as byte %d is NUL", strings.IndexByte(text, 0)),
			"read it with --encoding utf-16le or utf-16be, or as it is with --encoding utf-8")
	}
	return nil
}

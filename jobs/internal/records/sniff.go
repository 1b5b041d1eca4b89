package records

import (
	"io"
	"strings"

	"mrw/wire"
)

// notText lists the beginnings of files that people mistake for text. Read as
// lines, they would give a plausible and wrong result.
var notText = []struct{ magic, name string }{
	{"\x1f\x8b", "gzip-compressed"},
	{"\x28\xb5\x2f\xfd", "zstd-compressed"},
	{"\x04\x22\x4d\x18", "lz4-compressed"},
	{"\xfd7zXZ\x00", "xz-compressed"},
	{"BZh91AY&SY", "bzip2-compressed"},
	{"PK\x03\x04", "a zip archive"},
	{"PAR1\x15", "a Parquet file"},
	{"SEQ\x06", "a SequenceFile"},
	{"\xff\xfe", "UTF-16"},
	{"\xfe\xff", "UTF-16"},
}

// CheckText refuses a file that is plainly not text.
func CheckText(file io.ReaderAt, size int64) error {
	head := make([]byte, min(size, 16))
	if err := readFull(file, head, 0); err != nil {
		return err
	}
	for _, form := range notText {
		if strings.HasPrefix(string(head), form.magic) {
			return wire.Errorf(wire.ErrInvalid, "the file is %s: convert it to plain UTF-8 text first", form.name)
		}
	}
	return nil
}

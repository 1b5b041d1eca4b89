package records

import (
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"mrw/wire"
)

func compress(name wire.OutputCompression, text string) string {
	var packed strings.Builder
	_, start := Compressor(name)
	w, _ := start(&packed)
	_, _ = io.WriteString(w, text)
	w.Close()
	return packed.String()
}

var writable = []wire.OutputCompression{wire.Gzip, wire.Zstd, wire.LZ4, wire.Deflate}

func TestEveryFormGivesTheSameLinesAtEverySplitSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"\n", "\r", "\r\n", "a", "é", "😀", "\u0a0d"}), 0, 12).Draw(t, "text"), "")
		file := text
		if order := rapid.IntRange(0, 2).Draw(t, "byte order"); order > 0 {
			file, _ = unicode.UTF16(order == 1, unicode.UseBOM).NewEncoder().String("\ufeff" + text)
			file = file[2:] // with no text, the encoder would write no mark
		}
		name := "text"
		if i := rapid.IntRange(-1, len(writable)-1).Draw(t, "compression"); i >= 0 {
			cut := rapid.IntRange(0, len(file)).Draw(t, "between the members")
			extension, _ := Compressor(writable[i])
			name, file = name+extension, compress(writable[i], file[:cut])+compress(writable[i], "")+compress(writable[i], file[cut:])
		}
		for size := 1; size <= len(file); size++ {
			if got, err := namedInPieces(name, file, size, Lines); err != nil || !slices.Equal(got, modelLines(text)) {
				t.Fatalf("%s in pieces of %d: %q, %v", name, size, got, err)
			}
		}
	})
}

// bzip2 has no writer in Go. This is what its own program makes of "one\ntwo\n".
const bzipped = "425a6839314159265359a7142b77000002c180001002018480200021800c0238f51b8bb9229c2848538a15bb80"

func TestEveryMemberIsReadAndEveryTruncationFails(t *testing.T) {
	member, _ := hex.DecodeString(bzipped)
	members := map[string]string{"text.BZ2": string(member)}
	for _, name := range writable {
		extension, _ := Compressor(name)
		members["text"+extension] = compress(name, "one\ntwo\n")
	}
	for name, member := range members {
		file := member + member
		if got, err := namedInPieces(name, file, len(file), Lines); err != nil || strings.Join(got, " ") != "one two one two" {
			t.Errorf("%s: %q, %v", name, got, err)
		}
		for size := 1; size < len(file); size++ {
			if got, err := namedInPieces(name, file[:size], size, Lines); size != len(member) && !errors.Is(err, wire.ErrInvalid) {
				t.Errorf("%s cut to %d of %d bytes: %q, %v", name, size, len(file), got, err)
			}
		}
	}
}

func TestWhatIsNotTextIsRefusedByName(t *testing.T) {
	tar := strings.Repeat("\x00", 257) + "ustar\x0000" + strings.Repeat("\x00", 100)
	for _, c := range []struct{ name, content, want string }{
		{"a", "\xfd7zXZ\x00...", "xz"},
		{"a.txt", "PK\x03\x04...", "zip"},
		{"a", snappyMagic + "words", "name it .snappy"},
		{"a.lzo", "words", "LZO"},
		{"a.lz4", "\x00\x00\x00\x05words", "Hadoop's framing"},
		{"part-r-00000", "SEQ\x06...", "SequenceFileAsTextInputFormat"},
		{"a", "PAR1\x15\x04...", "Parquet"},
		{"a", compress(wire.Gzip, "words"), "name it .gz"},
		{"a.gz", compress(wire.Gzip, compress(wire.Gzip, "words")), "gzip-compressed"},
		{"a.tar.gz", compress(wire.Gzip, tar), "tar archive"},
		{"a.gz", "plain words after all", "not gzip"},
		{"a", "\xff\xfe\x00\x00a\x00\x00\x00", "UTF-32"},
		{"a", "a\x00 \x00b\x00", "UTF-16 with no byte order mark"},
		{"a.gz", compress(wire.Gzip, strings.Repeat("x", headSize-1)+"\x00"), "byte 4095 is NUL"},
	} {
		if _, err := namedInPieces(c.name, c.content, 3, Lines); !errors.Is(err, wire.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

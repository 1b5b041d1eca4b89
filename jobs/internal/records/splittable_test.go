package records

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mrw/wire"
)

// These two store their texts as they are, so that a text can hold a false mark.

func packBGZF(texts ...string) string {
	var file []byte
	for _, text := range append(slices.Clip(texts), "") {
		size := uint16(len(text))
		file = binary.LittleEndian.AppendUint16(append(file, ofBgzip[:16]...), size+30)
		file = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(append(file, 1), size), ^size)
		file = binary.LittleEndian.AppendUint32(append(file, text...), crc32.ChecksumIEEE([]byte(text)))
		file = binary.LittleEndian.AppendUint32(file, uint32(size))
	}
	return string(file)
}

func packFrames(texts ...string) string {
	var file []byte
	for _, text := range texts {
		header := len(text)<<3 | 1
		file = append(append(file, zstdMagic+"\x00\x38"...), byte(header), byte(header>>8), byte(header>>16))
		file = append(file, text...)
	}
	return string(file)
}

var packers = map[string]func(...string) string{"a.bz2": packBzip2, "a.gz": packBGZF, "a.zst": packFrames}

// drawFile compresses text into blocks that end anywhere, with all that its format allows between and after them.
func drawFile(t *rapid.T, text string) (name, file string) {
	name = rapid.SampledFrom([]string{"a.bz2", "a.gz", "a.zst"}).Draw(t, "name")
	ends := rapid.SliceOfN(rapid.IntRange(0, len(text)), 0, 8).Draw(t, "ends of blocks")
	slices.Sort(ends)
	var stream []string
	var start int
	for _, end := range ends {
		stream, start = append(stream, text[start:end]), end
		switch kind := rapid.IntRange(0, 3).Draw(t, "between"); {
		case kind == 1 && name == "a.gz":
			file, stream = file+compress(wire.Gzip, strings.Join(stream, "")), nil
		case kind == 1 && name == "a.zst":
			file, stream = file+skippable+compress(wire.Zstd, strings.Join(stream, ""))+skippable, nil
		case kind == 2:
			file, stream = file+packers[name](stream...), nil
		}
	}
	return name, file + packers[name](append(stream, text[start:])...) + zeros(rapid.IntRange(0, 3).Draw(t, "padding"))
}

func drawCuts(t *rapid.T, in Input) []int64 {
	cuts := rapid.SliceOfN(rapid.Int64Range(0, in.FileSize), 1, 8).Draw(t, "cuts")
	slices.Sort(cuts)
	return cuts
}

// textsBetween reads pieces in turn, up to the first that fails.
func textsBetween(read reader, in Input, cuts ...int64) (texts []string, err error) {
	var start int64
	for _, end := range append(slices.Clip(cuts), in.FileSize) {
		found, err := collect(read, in.between(start, end))
		if err != nil {
			return nil, err
		}
		for i, r := range found {
			if start > 0 && r.offset <= 0 || i > 0 && r.offset <= found[i-1].offset {
				return nil, fmt.Errorf("the offsets from %d on are out of order: %+v", start, found)
			}
			texts = append(texts, r.text)
		}
		start = end
	}
	return texts, nil
}

func TestPiecesOfACompressedFileGiveItsLines(t *testing.T) {
	tokens := []string{"\n", "\n", "\r", "\r\n", "a", "bbbbbb", "é", "\xfc", "\ufeff"}
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom([]string{"", "", "", "\ufeff", "\xff\xfe", "\xfe\xff"}).Draw(t, "byte order mark")
		text := start + strings.Join(rapid.SliceOfN(rapid.SampledFrom(tokens), 0, 30).Draw(t, "text"), "")
		plain, in := wholeFile("", text), wholeFile(drawFile(t, text))
		in.Text = Text{Encoding: rapid.SampledFrom([]string{"", "", "latin1", "utf-16le"}).Draw(t, "encoding"), KeepCR: rapid.Bool().Draw(t, "keep CR")}
		plain.Text = in.Text
		want, err := textsBetween(Lines, plain)
		if err != nil {
			t.Fatal(err)
		}
		for _, cuts := range [][]int64{nil, drawCuts(t, in)} {
			if got, err := textsBetween(Lines, in, cuts...); err != nil || !slices.Equal(got, want) {
				t.Fatalf("cut at %d: %q, %v; want %q", cuts, got, err, want)
			}
		}
	})
}

func TestPiecesOfACompressedTableGiveItsRows(t *testing.T) {
	var read int
	rapid.Check(t, func(t *rapid.T) {
		text := "title\n# note\na b\n" + strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"1 2\n", "3 4\r\n", "# note\n", "\n"})).Draw(t, "rows"), "")
		in := wholeFile(drawFile(t, text))
		table, err := OpenTable(in, Dialect{FreeFormat: rapid.Bool().Draw(t, "free format"), Separator: ' ', Comment: "#", HeaderLine: 2})
		if err != nil {
			t.Fatal(err)
		}
		want, _ := textsBetween(table.Scan, wholeFile("", text))
		cuts := slices.DeleteFunc(drawCuts(t, in), func(cut int64) bool { return cut == 0 })
		got, err := textsBetween(table.Scan, in, cuts...)
		switch {
		case errors.Is(err, ErrWrongGuess): // only if the first piece ends above the header
			if lines, _ := collect(Lines, in.between(0, cuts[0])); len(lines) >= 3 {
				t.Fatalf("the first piece has %+v: %v", lines, err)
			}
		case err != nil || !slices.Equal(got, want):
			t.Fatalf("got %q, %v; want %q", got, err, want)
		case table.dialect.FreeFormat && len(cuts) > 0:
			read++
		}
	})
	if read == 0 {
		t.Error("no table was read in pieces")
	}
}

// spellsBzip2Magic has the bytes for which a block's list of the values that it uses reads 3141 5926 5359.
const spellsBzip2Magic = "\x22\x23\x27\x29\x2f" + "\x31\x33\x34\x37\x3a\x3d\x3e" + "\x41\x43\x46\x47\x49\x4b\x4c\x4f"

func TestAFalseMarkIsNeverBelievedSilently(t *testing.T) {
	const inner = "not\na\nblock\n"
	for _, c := range []struct{ name, file string }{
		{"a.bz2", packBzip2(twoLines, spellsBzip2Magic+"\n", twoLines)},
		{"a.bz2", packBzip2(twoLines, spellsBzip2Magic+"\n")},
		{"a.gz", packBGZF(twoLines, packBGZF(inner, inner), twoLines)},
		{"a.gz", packBGZF(twoLines, packBGZF(inner))},
		{"a.zst", packFrames(twoLines, packFrames(inner, inner), twoLines)},
		{"a.zst", packFrames(twoLines, packFrames(inner, inner))},
		{"a.zst", packFrames(twoLines, twoLines) + skippable[:4] + "\x15\x00\x00\x00" + packFrames(inner)},
	} {
		in := wholeFile(c.name, c.file)
		in.Encoding = "utf-8"
		want, err := textsBetween(Lines, in)
		if err != nil {
			t.Fatal(err)
		}
		var caught int
		for cut := range in.FileSize {
			if got, err := textsBetween(Lines, in, cut, min(cut+9, in.FileSize)); errors.Is(err, ErrWrongGuess) {
				caught++
			} else if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s cut at %d: %q, %v", c.name, cut, got, err)
			}
		}
		if caught == 0 {
			t.Errorf("%s has no false mark: %x", c.name, c.file)
		}
	}
}

func TestDamageFailsSomePiece(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(twoLines, 5)
		name, file := drawFile(t, text)
		at := rapid.IntRange(1, len(file)-1).Draw(t, "at")
		switch rapid.IntRange(0, 3).Draw(t, "damage") {
		case 0:
			file = file[:at]
		case 1:
			file = file[:at] + string([]byte{file[at] ^ 1<<rapid.IntRange(0, 7).Draw(t, "bit")}) + file[at+1:]
		case 2:
			file = file[:at] + zeros(4) + file[at:]
		case 3:
			file += "x"
		}
		in := wholeFile(name, file)
		want, wantErr := textsBetween(Lines, in)
		got, err := textsBetween(Lines, in, drawCuts(t, in)...)
		if name == "a.bz2" && wantErr != nil && err == nil && strings.Contains(wantErr.Error(), "file checksum mismatch") {
			want, wantErr = modelLines(text), nil // the damage is to the stream's checksum itself
		}
		if wantErr != nil && !errors.Is(err, wire.ErrInvalid) || wantErr == nil && (err != nil || !slices.Equal(got, want)) {
			t.Fatalf("got %q, %v; want %q, %v", got, err, want, wantErr)
		}
	})
}

func TestEveryTruncationFailsSomePiece(t *testing.T) {
	for _, name := range []string{"a.bz2", "a.gz"} { // zstd does not mark its end
		file := packers[name](twoLines, twoLines, twoLines)
		for size := 2; size < len(file); size++ {
			if got, err := textsBetween(Lines, wholeFile(name, file[:size]), int64(size/2)); !errors.Is(err, wire.ErrInvalid) {
				t.Errorf("%s cut to %d of %d bytes: %q, %v", name, size, len(file), got, err)
			}
		}
	}
}

// noise is lines of text that compress little.
func noise(size int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "%x %x\n", random.Uint64(), random.Uint64())
	}
	return text.String()
}

func inBlocks(text string, size int) (blocks []string) {
	for block := range slices.Chunk([]byte(text), size) {
		blocks = append(blocks, string(block))
	}
	return blocks
}

func TestALineCanSpanManyPieces(t *testing.T) {
	text := "first\r\n" + strings.ReplaceAll(noise(2*readSize), "\n", " ") + "\r\nlast"
	for name, pack := range packers {
		in := wholeFile(name, pack(inBlocks(text, 20<<10)...))
		cuts := []int64{1, in.FileSize / 3, in.FileSize / 2, in.FileSize - 100}
		if got, err := textsBetween(Lines, in, cuts...); err != nil || !slices.Equal(got, modelLines(text)) {
			t.Errorf("%s: %d lines, %v", name, len(got), err)
		}
		in.Limit = readSize
		if _, err := textsBetween(Lines, in, cuts...); !errors.Is(err, ErrTooLong) {
			t.Errorf("%s, with a lower limit: %v", name, err)
		}
	}
}

func TestAPieceReadsLittleMoreThanItsShare(t *testing.T) {
	text := noise(2 << 20)
	for name, pack := range packers {
		in := wholeFile(name, pack(inBlocks(text, 20<<10)...))
		counted := &countingReader{ReaderAt: in.Data}
		in.Data = counted
		if got, err := textsBetween(Lines, in, in.FileSize/2); err != nil || strings.Join(got, "\n")+"\n" != text {
			t.Errorf("%s: %d lines, %v", name, len(got), err)
		} else if read := counted.read.Load(); read > in.FileSize*3/2 {
			t.Errorf("%s: read %d bytes of %d", name, read, in.FileSize)
		}
	}
}

func TestAMarkIsFoundAcrossBuffers(t *testing.T) {
	c, _ := compressionOf(wire.SchemeFile.Path("a.gz"))
	for at := 64<<10 - 2*maxHeaderSize; at < 64<<10+maxHeaderSize; at++ {
		in := wholeFile("a.gz", zeros(at)+ofBgzip)
		for to, want := range map[int]bitOffset{at: noBlock, at + 1: bitsIn(int64(at)), at + len(ofBgzip): bitsIn(int64(at))} {
			if got, err := c.splittable.find(in, 0, int64(to)); err != nil || got != want {
				t.Errorf("a mark at %d, sought before %d: bit %d, %v", at, to, got, err)
			}
		}
	}
}

func TestWhichFilesCanBeCut(t *testing.T) {
	const utf16 = "\xff\xfea\x00\n\x00"
	const blockOf128KiB, lastBlock = "\x00\x00\x10", "\x01\x00\x00"
	large := zstdMagic + "\x00\x38" + strings.Repeat(blockOf128KiB+noise(minWindow)[:minWindow], 2*maxFirstFrame/minWindow) + lastBlock
	pzstd := func(frame string) string {
		return string(binary.LittleEndian.AppendUint32([]byte(pzstdMagic), uint32(len(frame)))) + frame
	}
	seekTable := func(frames byte) string {
		return "\x5e" + skippableMagic + string([]byte{8*frames + 9, 0, 0, 0}) + zeros(8*int(frames)) + string([]byte{frames, 0, 0, 0, 0}) + seekableMagic
	}
	for i, c := range []struct {
		name, file string
		want       bool
	}{
		{"a", twoLines, true}, {"a", "", true}, {"a", utf16, false},
		{"a.bz2", unhex(bzipped), true}, {"a.bz2", packBzip2(utf16), false}, {"a.bz2", "", false},
		{"a.gz", ofBgzip, true}, {"a.bgz", ofBgzip, true}, {"a.gz", packBGZF(utf16), false}, {"a.bgz", compress(wire.Gzip, twoLines), false},
		{"a.zst", ofZstdLong31 + ofZstdLong31, true}, {"a.zst", skippable + ofZstdLong31 + skippable + ofZstdLong31, true},
		{"a.zst", ofZstdLong31, false}, {"a.zst", ofPzstd, false}, {"a.zst", ofZstdLong31 + skippable + zeros(9), false},
		{"a.zst", packFrames(utf16, utf16), false}, {"a.zst", packFrames(noise(headSize) + ofZstdLong31), false},
		{"a.zst", large, false}, {"a.zst", pzstd(large) + ofPzstd, true},
		{"a.zst", large + ofZstdLong31 + seekTable(2), true}, {"a.zst", ofZstdLong31 + seekTable(1), false},
		{"a.xz", ofXZInBlocks, false},
	} {
		in := wholeFile(c.name, c.file)
		counted := &countingReader{ReaderAt: in.Data}
		in.Data = counted
		if got, err := in.CanCut(); err != nil || got != c.want || counted.read.Load() > maxFirstFrame+headSize {
			t.Errorf("file %d, %s: %t after %d bytes, %v", i, c.name, got, counted.read.Load(), err)
		}
	}
}

package records

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"mrw/wire"
)

func unhex(text string) string {
	data, _ := hex.DecodeString(text)
	return string(data)
}

// What the formats' own programs make of "one\ntwo\n" from a pipe.
var (
	ofBgzip = unhex("1f8b08040000000000ff0600424302002600010800f7ff6f6e650a74776f0ae60bba1208000000" +
		"1f8b08040000000000ff0600424302001b0003000000000000000000")
	ofXZ = unhex("fd377a585a000004e6d6b4460200210116000000742fe5a30100076f6e650a74776f0a0051ab9eaf5775704900012008bb19d9bb1fb6f37d010000000004595a")
	// xz -9 -Csha256 -T2 --block-size=4
	ofXZInBlocks = unhex("fd377a585a00000ae1fb0ca102c0080421011c00039cf20d0100036f6e650a002c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c5" +
		"2543480602c0080421011c00039cf20d01000374776f0a0027dd8ed44a83ff94d557f9fd0412ed5a8cbca69ea04922d88c01184a07300a5a" +
		"000234043404000011ea96e0b6e9df1c02000000000a595a")
	ofXZForX86        = unhex("fd377a585a000004e6d6b44602010400210116000d86351f0100076f6e650a74776f0a0051ab9eaf5775704900012008bb19d9bb1fb6f37d010000000004595a")
	ofLZMA            = unhex("5d00008000ffffffffffffffff00379b88ccf6c66031d91aeb0bffff68480000")
	ofLegacyLZ4       = unhex("02214c1809000000806f6e650a74776f0a")
	ofLZ4WithChecksum = unhex("04224d187440bd080000806f6e650a74776f0a2701c483000000002701c483") // lz4 -BX
	ofZstdLong31      = unhex("28b52ffd04a84100006f6e650a74776f0ae6a60e40")
	ofPzstd           = unhex("502a4d18040000001500000028b52ffd04584100006f6e650a74776f0ae6a60e40")
)

const (
	twoLines  = "one\ntwo\n"
	skippable = "\x5a\x2a\x4d\x18\x03\x00\x00\x00abc"
)

type sample struct{ name, member string }

var samples = []sample{
	{"a.gzip", compress(wire.Gzip, twoLines)}, {"a.bgz", ofBgzip}, {"a.bgzf", ofBgzip}, {"a.zz", compress(wire.Deflate, twoLines)},
	{"a.bzip2", unhex(bzipped)}, {"a.xz", ofXZ}, {"a.XZ", ofXZInBlocks}, {"a.lzma", ofLZMA},
	{"a.lz4", ofLZ4WithChecksum}, {"legacy.lz4", ofLegacyLZ4}, {"a.zst", ofZstdLong31}, {"parallel.zst", ofPzstd},
}

func zeros(count int) string { return strings.Repeat("\x00", count) }

// linesWith reads a whole file in a task with that much heap.
func linesWith(heap int64, name, file string, visit Visit) error {
	piece := wire.Piece{File: wire.SchemeFile.Path(name), Length: int64(len(file)), FileSize: int64(len(file))}
	return Lines(Input{Piece: piece, Data: strings.NewReader(file), Limit: 1 << 20, Heap: heap}, visit)
}

func textOf(name, file string) (string, error) {
	var text []byte
	err := linesWith(0, name, file, func(line []byte, _ int64) error {
		text = append(append(text, line...), '\n')
		return nil
	})
	return string(text), err
}

func TestWhatTheFormatsOwnProgramsReadIsRead(t *testing.T) {
	check := func(name, file string, members int) {
		t.Helper()
		if got, err := textOf(name, file); err != nil || got != strings.Repeat(twoLines, members) {
			t.Errorf("%s, %x: %q, %v", name, file, got, err)
		}
	}
	for _, s := range samples {
		for _, padding := range []int{0, 1, 2, 3, 4, 100_000} {
			if padding%4 == 0 || !strings.HasPrefix(s.member, xzMagic) {
				check(s.name, s.member+zeros(padding), 1)
			}
		}
		if s.member != ofLZMA {
			check(s.name, s.member+s.member, 2)
		}
	}
	check("a.xz", ofXZ+zeros(8)+packXZ("", 1<<12)+ofXZInBlocks+zeros(4), 2)
	check("a.zst", skippable+ofZstdLong31+skippable+skippable+ofPzstd+skippable, 2)
	check("a.lz4", skippable+ofLegacyLZ4+ofLZ4WithChecksum+skippable+lz4LegacyMagic+ofLegacyLZ4+skippable, 3)
	check("a.lz4", skippable, 0)
	check("a.lzma", ofLZMA[:5]+zeros(8+5), 0)
	check("a.gz", ofBgzip+compress(wire.Gzip, twoLines), 2)
}

func TestNothingIsDroppedSilently(t *testing.T) {
	refused := func(name, file string) {
		t.Helper()
		if got, err := textOf(name, file); !errors.Is(err, wire.ErrInvalid) {
			t.Errorf("%s, %x: %q, %v", name, file, got, err)
		}
	}
	// These are whole files: an empty legacy frame, and a skippable one.
	wholeAt := map[string]int{ofLegacyLZ4: 4, ofPzstd: 12}
	for _, s := range samples {
		for size := 1; size < len(s.member); size++ {
			if size != wholeAt[s.member] {
				refused(s.name, s.member[:size])
				refused(s.name, s.member+s.member[:size])
			}
		}
		for _, tail := range []string{"x", "a line that was appended\n", "\x00x", zeros(100_000) + "x", zeros(3) + s.member} {
			refused(s.name, s.member+tail)
		}
		refused(s.name, zeros(64))
	}
	refused("a.xz", ofXZ+zeros(3))
	refused("a.xz", strings.Replace(ofXZ, "two", "tow", 1))
	refused("a.xz", strings.Replace(ofXZInBlocks, "\x21\x01\x1c", "\x21\x01\x1b", 1))
	refused("a.lzma", ofLZMA+ofLZMA)
	refused("a.zst", ofZstdLong31+skippable[:10])
	refused("a.lz4", ofLegacyLZ4+skippable[:10])
}

func TestCompressedFilesThatAreNotReadAreRefusedByName(t *testing.T) {
	tar := zeros(257) + "ustar\x0000" + zeros(100)
	for _, c := range []struct{ name, file, want string }{
		{"a.xz", ofXZForX86, "filter x86"},
		{"a.xz", ofXZ + ofXZForX86, "filter x86"},
		{"a.xz", "plain words after all", "not xz"},
		{"a.lzma", "plain words after all", "not lzma"},
		{"a.bgz", ofBgzip[:len(ofBgzip)-28], "end-of-file marker"},
		{"a.txz", packXZ(tar, 1<<12), "tar archive"},
		{"a.tlz", packLZMA(tar, 1<<12, false), "tar archive"},
		{"a.tzst", compress(wire.Zstd, tar), "tar archive"},
		{"a", ofXZ, "name it .xz"},
		{"a", ofLZMA, "name it .lzma"},
		{"a", ofLegacyLZ4, "name it .lz4"},
		{"a", ofPzstd, "name it .zst"},
	} {
		if _, err := textOf(c.name, c.file); !errors.Is(err, wire.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func pack(text string, start func(io.Writer) (io.WriteCloser, error)) []byte {
	var packed bytes.Buffer
	w, _ := start(&packed)
	_, _ = io.WriteString(w, text)
	w.Close()
	return packed.Bytes()
}

// These three compress with a small window, and declare the given one.

func packXZ(text string, window int64) string {
	file := pack(text, func(w io.Writer) (io.WriteCloser, error) { return xz.WriterConfig{DictCap: 1 << 12}.NewWriter(w) })
	if header := file[xz.HeaderLen:]; header[0] != 0 {
		header[4] = lzma.EncodeDictCap(window)
		binary.LittleEndian.PutUint32(header[8:], crc32.ChecksumIEEE(header[:8]))
	}
	return string(file)
}

func packLZMA(text string, window int64, withSize bool) string {
	config := lzma.WriterConfig{DictCap: 1 << 12}
	if withSize {
		config.Size = int64(len(text))
	}
	file := pack(text, func(w io.Writer) (io.WriteCloser, error) { return config.NewWriter(w) })
	binary.LittleEndian.PutUint32(file[1:], uint32(window))
	return string(file)
}

func packZstd(text string, window int64) string {
	file := pack(text, func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w, zstd.WithWindowSize(1<<17)) })
	for file[zstdWindowOffset] = 0; zstdWindow(file[zstdWindowOffset]) < window; {
		file[zstdWindowOffset]++
	}
	return string(file)
}

func TestAWindowStaysWithinTheHeap(t *testing.T) {
	const small, large, line = 400, 12 << 10, 1 << 10
	const tight, roomy = 12 << 20, 32 << 20
	random := rand.New(rand.NewPCG(1, 2))
	var noise strings.Builder // so that a file is longer than the buffer
	for range small {
		for range line/16 - 1 {
			fmt.Fprintf(&noise, "%016x", random.Uint64())
		}
		noise.WriteString(strings.Repeat(" ", 15) + "\n")
	}
	texts := map[int]string{small: noise.String(), large: noise.String() + strings.Repeat(strings.Repeat("a", line-1)+"\n", large-small)}
	for name, compress := range map[string]func(string) string{
		"a.xz":       func(text string) string { return ofXZ + packXZ(text, 1<<31) },
		"a.zst":      func(text string) string { return ofPzstd + packZstd(text, 1<<31) },
		"single.zst": func(text string) string { return ofPzstd + singleSegment(text) },
		"a.lzma":     func(text string) string { return packLZMA(twoLines+text, 1<<31, false) },
		"sized.lzma": func(text string) string { return packLZMA(twoLines+text, 1<<31, true) },
	} {
		for lines, text := range texts {
			file := compress(text)
			for _, heap := range []int64{tight, roomy} {
				var before, after runtime.MemStats
				got := crc32.NewIEEE()
				runtime.ReadMemStats(&before)
				err := linesWith(heap, name, file, func(line []byte, _ int64) error {
					_, err := got.Write(line)
					return err
				})
				runtime.ReadMemStats(&after)
				want := crc32.ChecksumIEEE([]byte(strings.ReplaceAll(twoLines+text, "\n", "")))
				switch fits := lines == small || heap == roomy; {
				case after.TotalAlloc-before.TotalAlloc > uint64(heap)+8<<20: // the decoders' garbage counts too
					t.Errorf("%s of %d lines took %d bytes of %d", name, lines, after.TotalAlloc-before.TotalAlloc, heap)
				case fits && (err != nil || got.Sum32() != want):
					t.Errorf("%s of %d lines in %d bytes was misread: %v", name, lines, heap, err)
				case !fits && (!errors.Is(err, wire.ErrInvalid) || !strings.Contains(err.Error(), "room for 9.0 MiB: give the job --task-memory")):
					t.Errorf("%s of %d lines in %d bytes: %v", name, lines, heap, err)
				}
			}
		}
	}
}

func singleSegment(text string) string {
	encoder, _ := zstd.NewWriter(nil, zstd.WithSingleSegment(true), zstd.WithEncoderConcurrency(1))
	return string(encoder.EncodeAll([]byte(text), nil))
}

func TestAFileThatCannotBeReadIsNotCalledDamaged(t *testing.T) {
	for _, s := range samples {
		c, _ := compressionOf(wire.SchemeFile.Path(s.name))
		for size := range len(s.member) + 1 {
			_, err := io.ReadAll(c.decompress(func(offset int64) io.Reader {
				return io.MultiReader(iotest.OneByteReader(strings.NewReader(s.member[offset:size])), iotest.ErrReader(wire.ErrUnavailable))
			}, 0))
			if !errors.Is(err, wire.ErrUnavailable) {
				t.Errorf("%s after %d bytes: %v", s.name, size, err)
			}
		}
	}
}

func FuzzCompressed(f *testing.F) {
	for i, s := range samples {
		f.Add(uint8(i), s.member)
	}
	f.Fuzz(func(t *testing.T, format uint8, file string) {
		name := samples[int(format)%len(samples)].name
		if err := linesWith(0, name, file, func([]byte, int64) error { return nil }); err != nil && !errors.Is(err, wire.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
		if _, err := textsBetween(Lines, wholeFile(name, file), int64(len(file)/2)); err != nil && !errors.Is(err, wire.ErrInvalid) {
			t.Errorf("%s in pieces: %v", name, err)
		}
	})
}

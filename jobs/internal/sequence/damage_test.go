package sequence

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mrw/jobs/internal/records"
	"mrw/wire"
)

func TestAFileThatIsCutShortIsRefusedWithTheOffset(t *testing.T) {
	first, second := bare(textOf("a"), textOf("one")), bare(textOf("b"), textOf("two"))
	for _, form := range textForms() {
		file, start := fileOf(form, first, second), len(fileOf(form, first))
		// These are whole files, since nothing marks the end of one.
		whole := []int{len(fileOf(form)), start}
		if form.Codec == "" || form.ByRecord {
			whole = append(whole, start+syncSize)
		}
		for size := len(magic); size < len(file); size++ {
			for _, split := range []int{17, size} {
				if got, err := inPieces(file[:size], split); slices.Contains(whole, size) != (err == nil) ||
					err != nil && (!errors.Is(err, wire.ErrInvalid) || !strings.Contains(err.Error(), "at byte")) {
					t.Fatalf("%v cut to %d of %d bytes: %q, %v", form, size, len(file), got, err)
				}
			}
		}
	}
}

func TestAChangedByteLosesNoRecordSilently(t *testing.T) {
	run := bare(textOf("a"), textOf("one"), textOf("b"), textOf("two"))
	for _, form := range textForms() {
		file := fileOf(form, run, run, run)
		for at := range file {
			damaged := bytes.Clone(file)
			damaged[at] ^= 1 << (at % 8)
			if got, err := inPieces(damaged, 61); err == nil && len(got) != 6 || err != nil && !errors.Is(err, wire.ErrInvalid) {
				t.Fatalf("%v changed at %d: %q, %v", form, at, got, err)
			}
		}
	}
}

func TestWhatIsNotSupportedIsRefusedByName(t *testing.T) {
	file := string(fileOf(wire.SequenceForm{Key: "Text", Value: "IntWritable", Codec: "Lz4Codec"}))
	for want, change := range map[string][2]string{
		`values are of the Java class "org.apache.hadoop.io.MapWritable"`: {"IntWritable", "MapWritable"},
		`keys are of the Java class "com.apache.hadoop.io.Text"`:          {"org", "com"},
		"org.apache.hadoop.io.compress.LzoCodec":                          {"Lz4", "Lzo"},
		"version 4":                                                       {magic, "SEQ\x04"},
		"not a SequenceFile":                                              {magic, "SEQUEL"},
	} {
		if _, err := inPieces([]byte(strings.Replace(file, change[0], change[1], 1)), 1000); !errors.Is(err, wire.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSizesInAFileDoNotDecideWhatIsAllocated(t *testing.T) {
	huge := bare(textOf("key"), textOf(strings.Repeat("x", 40*testLimit)))
	files := [][]byte{append(fileOf(textForms()[0]), "\x7f\xff\xff\xff\x00\x00\x00\x01x"...), []byte(magic + "\x8c\x7f\xff\xff\xff")}
	for _, form := range textForms() {
		files = append(files, fileOf(form, huge))
	}
	for i, file := range files {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := inPieces(file, len(file))
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, wire.ErrInvalid) || allocated > 20*testLimit {
			t.Errorf("file %d took %d bytes, and gave %v", i, allocated, err)
		}
	}
}

type failingFile struct {
	io.ReaderAt
	from int64
}

func (f failingFile) ReadAt(p []byte, offset int64) (int, error) {
	if offset >= f.from {
		return 0, wire.ErrUnavailable
	}
	return f.ReaderAt.ReadAt(p, offset)
}

func TestAFailedReadIsNotTakenForDamage(t *testing.T) {
	file := fileOf(textForms()[1], bare(textOf("a"), textOf("b")))
	in := pieceOf(file, 0, len(file))
	in.Data = failingFile{in.Data, 1}
	r, err := Open(in)
	if err == nil {
		err = r.Next()
	}
	if !errors.Is(err, wire.ErrUnavailable) || errors.Is(err, wire.ErrInvalid) {
		t.Error(err)
	}
}

func FuzzReader(f *testing.F) {
	names, _ := filepath.Glob("testdata/*.seq")
	for _, name := range names {
		file, _ := os.ReadFile(name)
		f.Add(file, uint8(50))
	}
	for _, form := range textForms() {
		f.Add(fileOf(form, bare(textOf("a"), textOf("one")), bare(textOf(""), textOf(strings.Repeat("two", 30)))), uint8(20))
	}
	f.Fuzz(func(t *testing.T, file []byte, split uint8) {
		want, wholeErr := inPieces(file, len(file))
		got, err := inPieces(file, 1+int(split)+len(file)/20)
		for _, err := range []error{wholeErr, err} {
			if err != nil && !errors.Is(err, wire.ErrInvalid) {
				t.Fatalf("%v is not blamed on the file", err)
			}
		}
		if err == nil && (wholeErr != nil || !slices.Equal(got, want)) {
			t.Fatalf("in pieces %q, and whole %q, %v", got, want, wholeErr)
		}
	})
}

func FuzzHadoopBlocks(f *testing.F) {
	for _, name := range []string{"lines.snappy", "lines.lz4"} {
		file, _ := os.ReadFile("testdata/" + name)
		f.Add(file, name == "lines.lz4")
	}
	f.Fuzz(func(t *testing.T, file []byte, isLZ4 bool) {
		in := pieceOf(file, 0, len(file))
		in.File = wire.SchemeFile.Path(map[bool]string{false: "/a.snappy", true: "/a.lz4"}[isLZ4])
		if err := records.Lines(in, func([]byte, int64) error { return nil }); err != nil && !errors.Is(err, wire.ErrInvalid) {
			t.Fatalf("%v is not blamed on the file", err)
		}
	})
}

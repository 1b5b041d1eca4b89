package sequence

import (
	"bytes"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mrw/wire"
)

// Hadoop 3.4.2 wrote the files in testdata, with a sync after the first record, and Java 17 printed these texts.
func TestHadoopsFilesAreRead(t *testing.T) {
	wants := map[string]string{
		"null-boolean.seq": "(null)\ttrue\n(null)\tfalse\n",
		"byte-short.seq":   "-128\t-32768\n127\t258\n",
		"int-long.seq":     "-2147483648\t-9223372036854775808\n258\t9223372036854775807\n",
		"vint-vlong.seq":   "-113\t-9223372036854775808\n-112\t128\n",
		"float-double.seq": "0.1\t1.0E7\nNaN\t-0.0\n",
		"lines.snappy":     "one\ntwo\n",
		"lines.lz4":        "one\ntwo\n",
	}
	for _, codec := range []string{"default", "gzip", "snappy", "lz4", "bzip2"} {
		for _, kind := range []string{"record", "block"} {
			wants[codec+"-"+kind+".seq"] = "é\t00 ff 0a\n\t\nc\t01\n"
		}
	}
	for name, want := range wants {
		file, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		var text []byte
		shown, err := AsText(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), wire.SchemeFile.Path("/"+name))
		if err == nil {
			text, err = io.ReadAll(shown)
		}
		if err != nil || string(text) != want {
			t.Errorf("%s: %q, %v", name, text, err)
		}
		for size := 1; size < len(file) && HasMagic(file); size += 7 {
			if got, err := inPieces(file, size); err != nil || strings.Join(got, "\n")+"\n" != strings.ReplaceAll(want, "\t", "|") {
				t.Errorf("%s in pieces of %d: %q, %v", name, size, got, err)
			}
		}
	}
}

func TestAFileIsWrittenAsHadoopWritesItButForTheMarker(t *testing.T) {
	for _, name := range []string{"null-boolean", "byte-short", "int-long", "vint-vlong", "float-double"} {
		want, _ := os.ReadFile("testdata/" + name + ".seq")
		r, err := Open(pieceOf(want, 0, len(want)))
		if err != nil {
			t.Fatal(err)
		}
		var runs [][]byte
		for r.Next() == nil {
			runs = append(runs, bare(r.Key, r.Value))
		}
		form := wire.SequenceForm{Key: r.KeyClass.String(), Value: r.ValueClass.String()}
		got, headerSize := fileOf(form, runs...), len(fileOf(form))
		if got = bytes.ReplaceAll(got, got[headerSize-markerSize:headerSize], r.sync[len(syncEscape):]); !slices.Equal(got, want) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestFloatsArePrintedAsJavaPrintsThem(t *testing.T) {
	for want, x := range map[string]float64{
		"1.9999999999999998E23": 2e23, "9.999999999999999E22": 1e23, "4.9E-324": 5e-324, "1.7976931348623157E308": math.MaxFloat64, "5.6843418860808015E-14": 0x1p-44,
		"4.6116860184273879E18": 0x1p62, "0.001": 0.001, "9.99E-4": 9.99e-4, "9999999.0": 9999999, "123456.789": 123456.789, "0.5": 0.5, "-Infinity": math.Inf(-1),
	} {
		if got := appendJavaFloat(nil, x, 64); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for want, x := range map[string]float32{"1.23456794E9": 1.2345679e9, "1.0E10": 1e10, "1.4E-45": 1e-45, "3.4028235E38": math.MaxFloat32, "9.536743E-7": 0x1p-20, "1.1": 1.1, "9.8E-45": 1e-44} {
		if got := appendJavaFloat(nil, float64(x), 32); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAPrintedFloatIsReadBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for bits, x := range map[int]float64{32: float64(rapid.Float32().Draw(t, "float")), 64: rapid.Float64().Draw(t, "double")} {
			text := string(appendJavaFloat(nil, x, bits))
			if back, err := strconv.ParseFloat(text, bits); err != nil || back != x {
				t.Fatalf("%v is printed as %s", x, text)
			}
		}
	})
}

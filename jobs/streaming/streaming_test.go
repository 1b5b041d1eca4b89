package streaming

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func fieldsFor(tb testing.TB, options string) *keyFields {
	tb.Helper()
	r := &propertyReader{Properties: Properties{"options": options, "mapreduce.map.output.key.field.separator": "|"}}
	fields := readKeyFields(r, "options")
	if r.err != nil {
		tb.Fatal(r.err)
	}
	return fields
}

func TestKeySpecsSelectWhatHadoopsDo(t *testing.T) {
	for options, want := range map[string]string{
		"-k2": "cde|f", "-k 2,2": "cde", "-k1.2,2.1": "b|c", "-k1,1.4": "ab|c", "-k3,9": "f", "-k4": "", "-k3.2": "", "-k2.3,1": "", "-r": "ab|cde|f",
	} {
		fields := fieldsFor(t, options)
		if got, _ := fields.cut([]byte("ab|cde|f"), fields.specs[0]); string(got) != want {
			t.Errorf("%s selects %q, want %q", options, got, want)
		}
	}
	for options, want := range map[string]int{"-k2,2": 99162322, "-k2.1,2.2 -k2.3,2 -k7": 99162322} {
		if got := fieldsFor(t, options).partition([]byte("x|hello|y"), math.MaxInt32); got != want {
			t.Errorf("%s hashes to %d", options, got)
		}
	}
	if got := fieldsFor(t, "").partition([]byte("é"), math.MaxInt32); got != 'é' {
		t.Errorf("with no options the hash is %d", got)
	}
}

var leadingNumber = regexp.MustCompile(`^-?\d*(\.\d*)?`)

// compareKeys is the comparator, written the plain way.
func compareKeys(f *keyFields, a, b []byte) int {
	number := func(text []byte) *big.Rat {
		if n, ok := new(big.Rat).SetString(string(leadingNumber.Find(text))); ok {
			return n
		}
		return new(big.Rat)
	}
	presence := map[bool]int{true: 1}
	for _, spec := range f.specs {
		x, hasX := f.cut(a, spec)
		y, hasY := f.cut(b, spec)
		order := bytes.Compare(x, y)
		if spec.numeric {
			order = number(x).Cmp(number(y))
		}
		if order = cmp.Or(presence[hasX]-presence[hasY], order); spec.reverse && order != 0 {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}

func TestOrderBytesCompareAsTheKeysDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 7))
	key := func() (key []byte) {
		const alphabet = "||--..00019a\x00\x01\xff"
		for range random.IntN(8) {
			key = append(key, alphabet[random.IntN(len(alphabet))])
		}
		return key
	}
	for _, options := range []string{"-n", "-nr", "-k1,1 -k2,2r", "-k1,1r -k2n", "-r -k2,2n -k1.2,1", "-k1,1nr -k2,2nr -k3"} {
		fields := fieldsFor(t, options)
		for range 10_000 {
			a, b := key(), key()
			if got, want := bytes.Compare(fields.appendOrder(nil, a), fields.appendOrder(nil, b)), compareKeys(fields, a, b); got != want {
				t.Fatalf("with %s, %q and %q compare as %d, not %d", options, a, b, got, want)
			}
		}
	}
}

var lineEnd = regexp.MustCompile("\r\n|\r|\n")

func FuzzOutputLines(f *testing.F) {
	f.Add([]byte("a\r\r\nb\n\rc\r"))
	f.Add([]byte("\n\nlast"))
	f.Fuzz(func(t *testing.T, output []byte) {
		output = bytes.ToValidUTF8(output[:min(len(output), 1000)], nil)
		want := lineEnd.Split(string(output), -1)
		if want[len(want)-1] == "" {
			want = want[:len(want)-1]
		}
		for _, source := range []io.Reader{bytes.NewReader(output), iotest.OneByteReader(bytes.NewReader(output))} {
			var got []string
			lines := bufio.NewScanner(source)
			for lines.Split(scanLines); lines.Scan(); {
				got = append(got, lines.Text())
			}
			if !slices.Equal(got, want) {
				t.Errorf("%q has the lines %q, not %q", output, want, got)
			}
		}
	})
}

func TestAggregateFunctions(t *testing.T) {
	for _, c := range []struct{ function, values, want string }{
		{"LongValueSum", "1,-3,0", "-2"}, {"longvaluemax", "-1,-3", "-1"}, {"LongValueMin", "4,3", "3"},
		{"StringValueMax", "b,ab", "b"}, {"StringValueMin", "b,ab", "ab"}, {"UniqValueCount", "a,b,a", "2"},
		{"DoubleValueSum", "2,3", "5.0"}, {"DoubleValueSum", "1e7", "1.0E7"}, {"DoubleValueSum", "0.00015", "1.5E-4"},
		{"ValueHistogram", "a,b\t2,b", "2\t1\t3\t3\t2.0\t1.0"},
		{"LongValueSum", "9223372036854775807,1", "64 bits"}, {"LongValueSum", "1.5", `"1.5"`}, {"Mean", "1", "aggregate function"},
	} {
		var got string
		err := aggregate(func(out emit) (err error) {
			for value := range strings.SplitSeq(c.values, ",") {
				err = cmp.Or(err, out([]byte(c.function+":i:d"), []byte(value)))
			}
			return err
		}, func(key, value []byte) error {
			got += string(key) + "=" + string(value)
			return nil
		})
		if err == nil && got != "i:d="+c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s of %q: %q, %v", c.function, c.values, got, err)
		}
	}
}

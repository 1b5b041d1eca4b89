package records

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// event is one call of a [Visitor], or the error at the end.
type event struct {
	Fields       []string
	Text, Reason string
	Offset       int64
}

// eventsOf keeps all that it is given. It also appends to each row, which must not reach the next.
func eventsOf(read func(Visitor) error) (events []event) {
	err := read(Visitor{
		At: func(offset int64) { events = append(events, event{Offset: offset}) },
		Row: func(fields []string, text string, offset int64) error {
			events = append(events, event{Fields: append(fields, "appended"), Text: text, Offset: offset})
			return nil
		},
		Bad: func(reason error, text string, offset int64) error {
			events = append(events, event{Reason: reason.Error(), Text: text, Offset: offset})
			return nil
		},
	})
	return append(events, event{Reason: fmt.Sprint(err)})
}

// compareReaders reads a piece in batches and row by row.
func compareReaders(in Input, dialect Dialect) error {
	table, err := OpenTable(in, dialect)
	if err != nil {
		return nil //nolint:nilerr // neither reader gets such a file
	}
	got := eventsOf(func(visit Visitor) error { return table.Read(in, visit) })
	want := eventsOf(func(visit Visitor) error {
		r := rowReader{plainRowIndex: plainRowIndex{table: table}, visit: visit, sampling: in.Sampling}
		return table.scan(in, func(s *scanner) error { return table.rows(s, r.readRow) })
	})
	for i := range min(len(got), len(want)) {
		if !reflect.DeepEqual(got[i], want[i]) {
			return fmt.Errorf("with %+v, event %d is %#v, and not %#v", dialect, i, got[i], want[i])
		}
	}
	return nil
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// somePiece chooses how a file is read.
func somePiece(random *rand.Rand, file string) Input {
	in := wholeFile("", file)
	if random.IntN(2) == 0 {
		start := pick(random, 0, random.Int64N(in.FileSize+1))
		in = in.between(start, start+random.Int64N(in.FileSize-start+1))
		in.Target, in.Sampling = pick(random, 0, in.Offset+in.Length), random.IntN(5) == 0
	}
	in.ReadSize = pick(random, 0, 1+random.Int64N(1000))
	in.Limit = pick(random, in.Limit, in.Limit, in.Limit, 10+random.IntN(60))
	in.Encoding = pick(random, "", "", "", "", "", "windows-1252", "windows-1253", "shift_jis")
	return in
}

func someDialect(random *rand.Rand) Dialect {
	return Dialect{
		Separator: pick[byte](random, 0, 0, 0, ';', '\t', ' '), Escape: pick[byte](random, 0, 0, '\\', '"'),
		NoHeader: random.IntN(2) == 0, FreeFormat: random.IntN(3) == 0,
		Comment: pick(random, "", "", "#", "# ", " #", `"`), HeaderLine: pick(random, 0, 0, 0, 2),
	}
}

var oddities = []string{
	"\n", "\r", "\r\n", `"`, `""`, `\`, `\"`, ",", ";", " ", "\t", "\v", "\f", "#", "\n#", "\n #", "\n\ufeff", "\xff", "\ufffd",
	"é", "\u0085", "\u00a0", "\u1680", "\u2003", "\u3000", "\nsep=,\n", "\n\"sep=;\"\n",
}

// someTable returns well-formed rows, a few of which are then damaged.
func someTable(random *rand.Rand, dialect Dialect) string {
	separator, ending := string(dialect.Separator), pick(random, "\n", "\n", "\n", "\r\n", "\r\n", "\r")
	if dialect.Separator == 0 {
		separator = pick(random, ",", ",", ", ")
		if dialect.FreeFormat {
			separator = pick(random, separator, " ", "\t", " \t ")
		}
	}
	header := []string{"id", "name", "b", "c"}[:1+random.IntN(4)]
	file := pick(random, "", "", "", "\ufeff", "sep=;\n") + strings.Join(header, separator) + ending
	damage := pick(random, 2, 10, 100)
	for range random.IntN(pick(random, 40, 400)) {
		fields := slices.Clone(header)
		for i := range fields {
			switch random.IntN(8) {
			case 0:
				fields[i] = `"` + strings.ReplaceAll(pick(random, oddities...)+pick(random, "", "x")+pick(random, oddities...), `"`, `""`) + `"`
			case 1:
				fields[i] = pick(random, "", `""`, " ", " a ", strings.Repeat("long", random.IntN(30)))
			case 2, 3, 4, 5:
				fields[i] = pick(random, "1", "23", `"456"`, "idle")
			}
		}
		row := strings.Join(fields, separator) + ending
		for random.IntN(damage) == 0 {
			at := pick(random, 0, random.IntN(len(row)))
			row = row[:at] + pick(random, oddities...) + row[at:]
		}
		file += row
	}
	return file
}

func TestBatchesGiveWhatSingleRowsDo(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		dialect := someDialect(random)
		if err := compareReaders(somePiece(random, someTable(random, dialect)), dialect); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestEveryOddityAtEveryPlaceInARow(t *testing.T) {
	for _, c := range []struct {
		dialect   Dialect
		head, row string
	}{
		{Dialect{Comment: " #", Escape: '\\'}, "a,b\n", "1,\"x\n\"\"\"\r\n"},
		{Dialect{Comment: " #"}, "a,b\n", " #,\"\n\"\n"},
		{Dialect{}, "a, b\n", "1, x\n"},
		{Dialect{Separator: ' '}, "a \" b\"\n", "1  x\n"},
		{freeFormat, "a b\n", "12 \"x\"\n"},
		{freeFormat, "a,b\n", "12,\"x\"\n"},
	} {
		for _, oddity := range oddities {
			for at := range len(c.row) {
				file := c.head + strings.Repeat(c.row, 2) + c.row[:at] + oddity + c.row[at:] + strings.Repeat(c.row, 12)
				if err := compareReaders(wholeFile("", file), c.dialect); err != nil {
					t.Fatalf("%q: %v", file, err)
				}
			}
		}
	}
}

func FuzzBatches(f *testing.F) {
	for seed := range uint64(8) {
		f.Add("1,\"a\"\"\n\"\r\n2 3,\n", seed)
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		dialect := someDialect(random)
		for _, file := range []string{someTable(random, dialect) + text + someTable(random, dialect), strings.Repeat(text, 1+300/(len(text)+1))} {
			if err := compareReaders(somePiece(random, file), dialect); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestRowsAroundTheSizeOfAnIndex(t *testing.T) {
	for length := maxIndexed - 2; length <= maxIndexed+1; length++ {
		for _, row := range []string{"1" + strings.Repeat(",", length-2), strings.Repeat(`"`, length&^1-2) + ",,"[:length&1]} {
			if err := compareReaders(wholeFile("", "a\n"+strings.Repeat(row+"\n", 3)), Dialect{NoHeader: true}); err != nil {
				t.Errorf("%d bytes: %.300v", length, err)
			}
		}
	}
}

func TestWhatEncodingCSVWritesIsReadBack(t *testing.T) {
	field := rapid.StringOfN(rapid.RuneFrom([]rune("ab é,;\t\"\n")), 0, 40, -1)
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(rapid.SliceOfN(field, 1, 5), 1, 8).Draw(t, "rows")
		var file strings.Builder
		out := csv.NewWriter(&file)
		out.Comma, out.UseCRLF = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator"), rapid.Bool().Draw(t, "CRLF")
		rows = slices.Repeat(rows, 10)
		if err := out.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		got, bad, err := readTable(file.String(), Dialect{NoHeader: true, Separator: byte(out.Comma)})
		same := func(got, want string) bool { return strings.ReplaceAll(got, "\r\n", "\n") == want }
		if err != nil || bad > 0 || !slices.EqualFunc(got, slices.DeleteFunc(rows, isBlank), func(a, b []string) bool { return slices.EqualFunc(a, b, same) }) {
			t.Fatalf("got %q, %d bad, %v", got, bad, err)
		}
	})
}

func TestMarksAreThoseOfTheBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for b := range 256 {
		text, want := make([]byte, 3*blockSize), []uint64{1, 0, 0}
		for i := range text {
			if text[i] = byte(b) ^ pick[byte](random, 0, 1, 0x80, 0xff); text[i] == byte(b) {
				want[i/blockSize] |= 1 << (i % blockSize)
			}
		}
		for _, mark := range []func([]uint64, []byte, byte){mark, markPortably} {
			got := []uint64{1, 0, 0}
			if mark(got, text, byte(b)); !slices.Equal(got, want) {
				t.Fatalf("%#x in %x: got %x, want %x", b, text, got, want)
			}
		}
	}
}

// Jobs that use every name that the manual of 0.1.0 shows. They are built against that release and against this tree.
package main

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"log"
	"math/big"
	"strconv"
	"strings"
	"time"

	"mrw/cmd"
	"mrw/jobs"
)

type emit = jobs.Emit[string, int]

func words(input jobs.Input[string]) jobs.Mapped[string, int] {
	return jobs.Map(input, func(t *jobs.Task, line string, emit emit) error {
		for word := range strings.FieldsSeq(line) {
			t.Count("words.all", 1)
			emit(word, 1)
		}
		return t.Context().Err()
	})
}

func describe[R any](kind string, input jobs.Input[R]) jobs.Mapped[string, int] {
	return jobs.Map(input, func(_ *jobs.Task, record R, emit emit) error {
		emit(fmt.Sprintf("%s %q", kind, fmt.Sprint(record)), 1)
		return nil
	})
}

type inputArgs struct {
	Text, Table, JSON jobs.In
	Out               jobs.Out
}

var inputs = jobs.New("inputs", "read every format", func(d *jobs.Driver, args inputArgs) error {
	type sale struct {
		Item  string  `json:"item"`
		Price float64 `json:"price"`
	}
	lengths := jobs.Parse(jobs.Lines(args.Text), func(line string, yield func(int)) error {
		yield(len(line))
		return nil
	})
	sizes := jobs.Streams(func(file io.Reader, yield func(int64) error) error {
		size, err := io.Copy(io.Discard, file)
		if err != nil {
			return err
		}
		return yield(size)
	}, args.Text)
	rows := jobs.Parse(jobs.CSV(jobs.Dialect{Separator: ','}, args.Table), func(row jobs.Row, yield func([]string)) error {
		yield(append(row.Fields, row.Header...))
		return nil
	})
	return jobs.Union(
		describe("lines", jobs.Lines(args.Text)), describe("nlines", jobs.NLines(2, args.Text)), describe("pairs", jobs.KeyValues(args.Text)),
		describe("csv", rows), describe("json", jobs.JSONLines[sale](args.JSON)), describe("fixed", jobs.FixedWidth(1, args.Text)),
		describe("whole", jobs.WholeFiles(args.Text)), describe("parsed", lengths), describe("streams", sizes),
		describe("rows", jobs.Rows(3, 10)), describe("tasks", jobs.Tasks(2)),
	).Fold(jobs.Sum).Write(d, args.Out, jobs.Text)
})

func ownFormat(part *bufio.Writer) (func(string, int) error, error) {
	return func(word string, count int) error {
		_, err := fmt.Fprintf(part, "%s=%d;", word, count)
		return err
	}, nil
}

var outputs = jobs.New("outputs", "write every format", func(d *jobs.Driver, args jobs.InOut) error {
	var own jobs.Format[string, int] = ownFormat
	extras := []jobs.Extra[string, int]{
		jobs.NewExtra("csv", jobs.AsCSV[string, int](',', "word", "count")), jobs.NewExtra("json", jobs.AsJSON[string, int]), jobs.NewExtra("own", own),
	}
	byLength := func(word string, reducers int) int { return len(word) % reducers }
	mapped := words(jobs.Lines(args.In...)).Combine(jobs.Sum).PartitionBy(byLength).Reducers(3)
	return jobs.Reduce(mapped, func(t *jobs.Task, word string, counts iter.Seq[int], emit jobs.Emit[[]byte, []byte]) error {
		kept, total := jobs.NewBuffer[int](t), 0
		for count := range counts {
			kept.Add(count)
		}
		for count := range kept.All() {
			total += count
		}
		for _, extra := range extras {
			extra.Emit(t, word, total)
		}
		emit([]byte(word), []byte(strconv.Itoa(total)+"\n"))
		return nil
	}).Write(d, args.Out, jobs.Raw)
})

var chain = jobs.New("chain", "rank words in several steps", func(d *jobs.Driver, args jobs.InOut) error {
	type rank struct {
		Count int `mrw:"desc"`
		Word  string
	}
	counts, err := words(jobs.Lines(args.In...)).Fold(jobs.Sum).Keep(d)
	if err != nil {
		return err
	}
	all, err := counts.Pairs().Collect(d)
	if err != nil {
		return err
	}
	d.Printf("%d words, %d distinct\n", d.Counter("words.all"), len(all))
	var sideLines, seen int
	return jobs.Map(counts.Pairs(), func(_ *jobs.Task, pair jobs.Pair[string, int], emit jobs.Emit[rank, int]) error {
		emit(rank{pair.Value, pair.Key}, sideLines)
		return nil
	}).Setup(func(t *jobs.Task) error {
		sideLines = 0
		return jobs.Lines(args.In...).Each(t, func(string) error { sideLines++; return nil })
	}).Cleanup(func(*jobs.Task, jobs.Emit[rank, int]) error {
		log.Print("a map has ended")
		return nil
	}).TotalOrder().Reducers(2).Sort().Setup(func(*jobs.Task) error {
		seen++
		return nil
	}).Cleanup(func(_ *jobs.Task, emit jobs.Emit[rank, int]) error {
		fmt.Println("a reducer has ended")
		emit(rank{0, "set-ups"}, seen)
		return nil
	}).Write(d, args.Out, jobs.Text)
})

var values = jobs.New("values", "shuffle every kind of value", func(d *jobs.Driver, args jobs.InOut) error {
	type value struct {
		Words  map[string]int
		Length *int
		At     time.Time
		Large  *big.Int
		Sum    jobs.FloatSum
	}
	type key = jobs.Grouped[bool, int64]
	mapped := jobs.Map(jobs.Lines(args.In...), func(t *jobs.Task, line string, emit jobs.Emit[key, value]) error {
		if line == "bad" {
			return jobs.BadRecord("it says so")
		}
		v := value{Words: map[string]int{line: 1}, Length: new(len(line)), At: time.Unix(t.Offset(), 0).UTC(), Large: big.NewInt(t.Offset())}
		v.Sum.Add(0.1)
		emit(key{Group: strings.HasSuffix(t.File(), ".txt"), Order: -t.Offset()}, v)
		return nil
	})
	return jobs.ReduceGroups(mapped, func(_ *jobs.Task, group bool, pairs iter.Seq2[int64, value], emit jobs.Emit[bool, string]) error {
		for order, v := range pairs {
			emit(group, fmt.Sprint(order, v.Words, *v.Length, v.At.UTC(), v.Large, v.Sum.Value()))
		}
		return nil
	}).Write(d, args.Out, jobs.Text)
})

func main() { cmd.Main(inputs, outputs, chain, values) }

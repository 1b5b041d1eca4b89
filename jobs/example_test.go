package jobs_test

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"mrw/jobs"
	"mrw/jobs/jobstest"
)

func show(job *jobs.Job, args ...string) jobstest.Result {
	result, err := jobstest.Try(job, args...)
	if err != nil {
		fmt.Println(err)
	}
	fmt.Print(result.Printed, strings.ReplaceAll(result.Output, "\t", " "))
	return result
}

func splitWords(_ *jobs.Task, line string, emit jobs.Emit[string, int]) error {
	for word := range strings.FieldsSeq(line) {
		emit(word, 1)
	}
	return nil
}

func Example() {
	wordCount := jobs.New("wordcount", "count words", func(d *jobs.Driver, args jobs.InOut) error {
		return jobs.Map(jobs.Lines(args.In...), splitWords).Fold(jobs.Sum).Write(d, args.Out, jobs.Text)
	})
	show(wordCount, "to be or\nnot to be\n")
	// Output:
	// be 2
	// not 1
	// or 1
	// to 2
}

// A chain of two steps, with an option and a key that sorts by two fields.
func ExampleStep_Keep() {
	type args struct {
		jobs.InOut
		Least int `flag:"least" default:"1" help:"leave out rarer words"`
	}
	type frequency struct {
		Count int `mrw:"desc"`
		Word  string
	}
	commonest := jobs.New("commonest", "list words by frequency", func(d *jobs.Driver, args args) error {
		counts, err := jobs.Map(jobs.Lines(args.In...), splitWords).Fold(jobs.Sum).Keep(d)
		if err != nil {
			return err
		}
		d.Printf("%d different words\n", d.Counter("reduce_output_records"))
		return jobs.Map(counts.Pairs(), func(_ *jobs.Task, count jobs.Pair[string, int], emit jobs.Emit[frequency, jobs.None]) error {
			if count.Value >= args.Least {
				emit(frequency{count.Value, count.Key}, jobs.None{})
			}
			return nil
		}).TotalOrder().Sort().Write(d, args.Out, jobs.Text)
	})
	show(commonest, "b a c b\na b\n", "--least=2")
	// Output:
	// 3 different words
	// 3 b
	// 2 a
}

// Each name comes before its orders, so the reducer holds nothing but the name.
func ExampleReduceGroups() {
	type args struct {
		Names, Orders jobs.In
		Out           jobs.Out
	}
	type key = jobs.Grouped[string, int]
	byID := func(in jobs.In, order int) jobs.Mapped[key, string] {
		return jobs.Map(jobs.Lines(in), func(_ *jobs.Task, line string, emit jobs.Emit[key, string]) error {
			id, rest, _ := strings.Cut(line, " ")
			emit(key{Group: id, Order: order}, rest)
			return nil
		})
	}
	named := jobs.New("named", "put names to orders", func(d *jobs.Driver, args args) error {
		both := jobs.Union(byID(args.Orders, 2), byID(args.Names, 1))
		return jobs.ReduceGroups(both, func(_ *jobs.Task, name string, rows iter.Seq2[int, string], emit jobs.Emit[string, string]) error {
			for order, text := range rows {
				if order == 1 {
					name = text
				} else {
					emit(name, text)
				}
			}
			return nil
		}).Write(d, args.Out, jobs.Text)
	})
	show(named, "1 Ada\n2 Bo\n", "2 fig\n1 tea\n3 jam\n")
	// Output:
	// Ada tea
	// Bo fig
	// 3 jam
}

// A side file is read by each task before its first record.
func ExampleInput_Each() {
	type args struct {
		jobs.InOut
		Stop jobs.In `flag:"stop" help:"a file of words to leave out"`
	}
	filtered := jobs.New("filtered", "count some words", func(d *jobs.Driver, args args) error {
		stop := map[string]bool{}
		return jobs.Map(jobs.Lines(args.In...), func(t *jobs.Task, line string, emit jobs.Emit[string, int]) error {
			return splitWords(t, line, func(word string, n int) {
				if !stop[word] {
					emit(word, n)
				}
			})
		}).Setup(func(t *jobs.Task) error {
			return jobs.Lines(args.Stop).Each(t, func(word string) error {
				stop[word] = true
				return nil
			})
		}).Fold(jobs.Sum).Write(d, args.Out, jobs.Text)
	})
	show(filtered, "the cat and the hat\n", "--stop=the\nand\n")
	// Output:
	// cat 1
	// hat 1
}

var total = jobs.New("total", "add up numbers", func(d *jobs.Driver, args jobs.InOut) error {
	negatives := jobs.NewExtra[int, jobs.None]("negative", jobs.Text)
	return jobs.Map(jobs.Lines(args.In...), func(t *jobs.Task, line string, emit jobs.Emit[jobs.None, int]) error {
		n, err := strconv.Atoi(line)
		if err != nil {
			return jobs.BadRecord("not a number")
		}
		emit(jobs.None{}, n)
		if n < 0 {
			negatives.Emit(t, n, jobs.None{})
		}
		return nil
	}).Fold(jobs.Sum).Write(d, args.Out, jobs.Text)
})

func ExampleBadRecord() {
	show(total, "1\ntwo\n3\n")
	result := show(total, "1\ntwo\n3\n", "--skip-bad=1")
	for _, saved := range result.Extras {
		fmt.Printf("%q\n", saved)
	}
	// Output:
	// input1, line 2: not a number, in the record "two" (--skip-bad N skips up to N such records)
	// 4
	// "input1\t2\tnot a number\ttwo\n"
}

func ExampleExtra() {
	result := show(total, "-1\n100\n")
	fmt.Printf("%q\n", result.Extras)
	// Output:
	// 99
	// map["negative-m-00000":"-1\n"]
}

package tables

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"

	"mrw/jobs"
)

type joinArgs struct {
	Left, Right jobs.In
	Out         jobs.Out
	Type        string    `flag:"type" default:"inner" help:"inner; left, to keep LEFT's unpaired rows; or outer, to keep all"`
	Field       int       `flag:"field,j" default:"1" help:"join on this field, counted from 1"`
	LeftField   int       `flag:"left-field" default:"" help:"in LEFT, on this one instead"`
	RightField  int       `flag:"right-field" default:"" help:"in RIGHT, on this one instead"`
	Separator   separator `flag:"field-separator,t" default:"\\t" help:"the input's fields end at this character"`
}

func (args joinArgs) Validate() error {
	if !slices.Contains([]string{"inner", "left", "outer"}, args.Type) {
		return errors.New("--type is inner, left or outer")
	} else if args.Field < 1 || args.LeftField < 0 || args.RightField < 0 {
		return errors.New("fields are counted from 1")
	}
	return nil
}

// A key's rows of RIGHT come first and are buffered. Those of LEFT then stream past them.
type side uint8

const (
	right side = iota
	left
)

type joinKey = jobs.Grouped[string, side]

// rows maps each line to its key and its other fields.
func (args joinArgs) rows(in jobs.In, from side, field int) jobs.Mapped[joinKey, []string] {
	field = cmp.Or(field, args.Field)
	return jobs.Map(jobs.Lines(in), func(_ *jobs.Task, line string, emit jobs.Emit[joinKey, []string]) error {
		fields := strings.Split(line, string(args.Separator))
		if line == "" {
			return nil
		} else if len(fields) < field {
			return jobs.BadRecord("there is no field %d", field)
		}
		key := joinKey{Group: fields[field-1], Order: from}
		emit(key, slices.Delete(fields, field-1, field))
		return nil
	})
}

// Join pairs the rows of two tables that have the same key.
var Join = jobs.New("join", "pair the rows of two tables by a key", func(d *jobs.Driver, args joinArgs) error {
	rows := jobs.Union(args.rows(args.Left, left, args.LeftField), args.rows(args.Right, right, args.RightField))
	var partners *jobs.Buffer[[]string]
	err := jobs.ReduceGroups(rows.TotalOrder(), func(t *jobs.Task, key string, rows iter.Seq2[side, []string], emit jobs.Emit[string, []string]) error {
		partners.Reset()
		anyLeft := false
		for from, row := range rows {
			if from == right {
				partners.Add(row)
				continue
			}
			for partner := range partners.All() {
				emit(key, slices.Concat(row, partner))
			}
			if anyLeft = true; partners.Len() == 0 && args.Type != "inner" {
				emit(key, row)
			}
			t.Count("join.pairs", int64(partners.Len()))
		}
		if !anyLeft && args.Type == "outer" {
			for partner := range partners.All() {
				emit(key, partner)
			}
		}
		return nil
	}).Setup(func(t *jobs.Task) error {
		partners = jobs.NewBuffer[[]string](t)
		return nil
	}).Write(d, args.Out, jobs.Text)

	if err == nil && d.Counter("join.pairs") == 0 && d.Counter("map_output_records") > 0 {
		d.Printf("No key is in both inputs. Their fields were taken to end at %q; -t changes that.\n", args.Separator)
	}
	return err
}).Explain("Each line of output is the key, LEFT's other fields and RIGHT's, in order of the keys. The input need not be sorted.", jobs.Example{
	Args:   []string{"1\tAda\n2\tBo\n", "1\ttea\n1\tjam\n3\tfig\n", "--type=left"},
	Output: "1\tAda\ttea\n1\tAda\tjam\n2\tBo\n",
})

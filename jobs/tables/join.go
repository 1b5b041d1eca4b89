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
	Separator   separator `flag:"field-separator,t" default:"" help:"the input's fields end at this character, and not at a TAB or, in CSV, a comma"`
	Column      string    `flag:"column,c" default:"" help:"the input is CSV with a header, and so is the output: join on the column of this name"`
	RightColumn string    `flag:"right-column" default:"" help:"in RIGHT, on this one instead"`
}

func (args joinArgs) Validate() error {
	switch {
	case !slices.Contains([]string{"inner", "left", "outer"}, args.Type):
		return errors.New("--type is inner, left or outer")
	case args.Field < 1 || args.LeftField < 0 || args.RightField < 0:
		return errors.New("fields are counted from 1")
	case args.Column+args.RightColumn == "":
		return nil
	case args.Column == "" || args.Field != 1 || args.LeftField+args.RightField != 0:
		return errors.New("CSV is joined by --column, and plain lines by --field: use one of them")
	}
	_, err := args.Separator.dialect()
	return err
}

// A key's rows of RIGHT come first and are buffered. Those of LEFT then stream past them.
type side uint8

const (
	right side = iota
	left
)

type joinKey = jobs.Grouped[string, side]

// joinSide is the rows of one input. In CSV, others names the columns beside the key.
type joinSide struct {
	rows   jobs.Mapped[joinKey, []string]
	others []string
}

func emitRow(fields []string, keyAt int, from side, emit jobs.Emit[joinKey, []string]) {
	key := joinKey{Group: fields[keyAt], Order: from}
	emit(key, slices.Delete(fields, keyAt, keyAt+1))
}

func (args joinArgs) plainSide(in jobs.In, field int, from side) joinSide {
	field = cmp.Or(field, args.Field)
	return joinSide{rows: jobs.Map(jobs.Lines(in), func(_ *jobs.Task, line string, emit jobs.Emit[joinKey, []string]) error {
		fields := strings.Split(line, string(cmp.Or(args.Separator, "\t")))
		if line != "" && len(fields) < field {
			return jobs.BadRecord("there is no field %d", field)
		} else if line != "" {
			emitRow(fields, field-1, from, emit)
		}
		return nil
	})}
}

func (args joinArgs) sides(d *jobs.Driver) (l, r joinSide, format jobs.Format[string, []string], err error) {
	if args.Column == "" {
		return args.plainSide(args.Left, args.LeftField, left), args.plainSide(args.Right, args.RightField, right), jobs.Text, nil
	}
	dialect, _ := args.Separator.dialect() // Validate has seen it
	if l, err = columnSide(d, dialect, args.Left, args.Column, left); err == nil {
		r, err = columnSide(d, dialect, args.Right, cmp.Or(args.RightColumn, args.Column), right)
	}
	return l, r, jobs.AsCSV[string, []string](dialect.Separator, slices.Concat([]string{args.Column}, l.others, r.others)...), err
}

// Join pairs the rows of two tables that have the same key.
var Join = jobs.New("join", "pair the rows of two tables by a key", func(d *jobs.Driver, args joinArgs) error {
	l, r, format, err := args.sides(d)
	if err != nil {
		return err
	}
	rows := jobs.Union(l.rows, r.rows)
	var partners *jobs.Buffer[[]string]
	err = jobs.ReduceGroups(rows.TotalOrder(), func(t *jobs.Task, key string, rows iter.Seq2[side, []string], emit jobs.Emit[string, []string]) error {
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
			anyLeft = true
			if partners.Len() == 0 && args.Type != "inner" {
				emit(key, append(row, make([]string, len(r.others))...))
			}
			t.Count("join.pairs", int64(partners.Len()))
		}
		if !anyLeft && args.Type == "outer" {
			for partner := range partners.All() {
				emit(key, append(make([]string, len(l.others)), partner...))
			}
		}
		return nil
	}).Setup(func(t *jobs.Task) error {
		partners = jobs.NewBuffer[[]string](t)
		return nil
	}).Write(d, args.Out, format)

	if err == nil && d.Counter("join.pairs") == 0 && d.Counter("map_output_records") > 0 {
		d.Printf("No key is in both inputs. If their fields end at another character, name it with -t.\n")
	}
	return err
}).Explain("Each line of output is the key, LEFT's other fields and RIGHT's, in order of the keys. The input need not be sorted.", jobs.Example{
	Args:   []string{"1\tAda\n2\tBo\n", "1\ttea\n1\tjam\n3\tfig\n", "--type=left"},
	Output: "1\tAda\ttea\n1\tAda\tjam\n2\tBo\n",
})

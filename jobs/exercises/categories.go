package exercises

import (
	"strings"

	"mrw/jobs"
)

// category shows that a key can be a struct, with no more ado.
type category struct{ Name string }

// Categories counts the rows in each category.
var Categories = jobs.New("categories", "count the rows in each category", func(d *jobs.Driver, args jobs.InOut) error {
	return jobs.Map(jobs.Lines(args.In...), func(_ *jobs.Task, line string, emit jobs.Emit[category, int64]) error {
		fields := strings.Split(strings.TrimRight(line, " \t"), "\t")
		list, opened := strings.CutPrefix(strings.TrimSpace(fields[len(fields)-1]), "[")
		list, closed := strings.CutSuffix(list, "]")
		if strings.TrimSpace(line) == "" {
			return nil
		} else if len(fields) != 10 || !opened || !closed {
			return jobs.BadRecord("a row has ten fields with TABs between, and the last is like [a, b]")
		}
		for name := range strings.SplitSeq(list, ",") {
			if name = strings.TrimSpace(name); name != "" {
				emit(category{name}, 1)
			}
		}
		return nil
	}).Reducers(3).PartitionBy(byInitial).Fold(jobs.Sum).Write(d, args.Out, jobs.Text)
}).Explain("There are three parts: for names that start with A to Z, with a to z, and with anything else.", jobs.Example{
	Args:   []string{"1\t2\t3\t4\t5\t6\t7\t8\t9\t[cafe, Bar]\n1\t2\t3\t4\t5\t6\t7\t8\t9\t[24h, cafe]\n"},
	Output: "Bar\t1\ncafe\t2\n24h\t1\n",
})

func byInitial(c category, _ int) int {
	switch initial := c.Name[0]; {
	case 'A' <= initial && initial <= 'Z':
		return 0
	case 'a' <= initial && initial <= 'z':
		return 1
	}
	return 2
}

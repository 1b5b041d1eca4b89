package numeric

import (
	"cmp"
	"errors"
	"iter"

	"mrw/jobs"
)

type matvecArgs struct {
	Matrix, Vector jobs.In
	Out            jobs.Out
	Rounds         int `flag:"rounds" default:"1" help:"multiply this many times over"`
}

func (args matvecArgs) Validate() error {
	if args.Rounds < 1 {
		return errors.New("--rounds is at least 1")
	}
	return nil
}

type cell struct{ Row, Column int64 }

// Matvec multiplies a sparse matrix by a vector that fits in a task's memory.
var Matvec = jobs.New("matvec", "multiply a sparse matrix by a vector, again and again", func(d *jobs.Driver, args matvecArgs) error {
	matrix, err := jobs.Map(jobs.Lines(args.Matrix), parseCell).Keep(d)
	if err != nil {
		return err
	}
	vector := map[int64]float64{}
	load := func(t *jobs.Task) error {
		return jobs.Lines(args.Vector).Each(t, func(line string) error { return parseElement(line, vector) })
	}
	for round := 1; ; round++ {
		terms := jobs.Map(matrix.Pairs(), func(_ *jobs.Task, entry jobs.Pair[cell, float64], emit jobs.Emit[int64, float64]) error {
			emit(entry.Key.Row, entry.Value*vector[entry.Key.Column])
			return nil
		})
		if round == args.Rounds {
			return jobs.Reduce(terms.Setup(load).TotalOrder(), addTerms).Write(d, args.Out, jobs.Text)
		}
		product, err := jobs.Reduce(terms.Setup(load), addTerms).Keep(d)
		if err != nil {
			return err
		}
		load = func(t *jobs.Task) error {
			return product.Pairs().Each(t, func(element jobs.Pair[int64, float64]) error {
				vector[element.Key] = element.Value
				return nil
			})
		}
	}
}).Explain("MATRIX has lines of \"row column value\", and VECTOR of \"index value\". What is not listed is zero.", jobs.Example{
	Args:   []string{"0 0 1\n0 1 1\n1 0 1\n", "0 1\n1 0.5\n", "--rounds=2"},
	Output: "0\t2.5\n1\t1.5\n",
})

func addTerms(_ *jobs.Task, row int64, terms iter.Seq[float64], emit jobs.Emit[int64, float64]) error {
	var sum jobs.FloatSum
	for term := range terms {
		sum.Add(term)
	}
	emit(row, sum.Value())
	return nil
}

func parseCell(_ *jobs.Task, line string, emit jobs.Emit[cell, float64]) error {
	fields := fieldsOf(line)
	if len(fields) == 0 {
		return nil
	} else if len(fields) != 3 {
		return jobs.BadRecord(`a line of the matrix is "row column value"`)
	}
	row, rowErr := parseIndex(fields[0])
	column, columnErr := parseIndex(fields[1])
	value, valueErr := parseFloat(fields[2])
	if err := cmp.Or(rowErr, columnErr, valueErr); err != nil {
		return err
	}
	emit(cell{row, column}, value)
	return nil
}

func parseElement(line string, vector map[int64]float64) error {
	fields := fieldsOf(line)
	if len(fields) == 0 {
		return nil
	} else if len(fields) != 2 {
		return jobs.BadRecord(`a line of the vector is "index value"`)
	}
	index, indexErr := parseIndex(fields[0])
	value, valueErr := parseFloat(fields[1])
	if _, twice := vector[index]; twice && indexErr == nil {
		return jobs.BadRecord("index %d is given twice", index)
	}
	vector[index] = value
	return cmp.Or(indexErr, valueErr)
}

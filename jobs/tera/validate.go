package tera

import (
	"bytes"
	"fmt"
	"strings"

	"mrw/jobs"
)

type validateArgs struct {
	In     jobs.In
	Report jobs.Out `default:""`
}

// mark is a record's key and place.
type mark struct {
	Key    []byte
	File   string
	Offset int64
}

func (m mark) String() string { return fmt.Sprintf("key %x in %s at byte %d", m.Key, m.File, m.Offset) }

// Validate checks that records are in order, within and between files, and
// prints their number and checksum.
var Validate = jobs.New("teravalidate", "check terasort's order, and print rows and checksum", func(d *jobs.Driver, args validateArgs) error {
	var o outline
	kept, err := jobs.Map(jobs.FixedWidth(RecordSize, args.In), o.add).Cleanup(o.finish).Keep(d)
	if err != nil {
		return err
	}
	total := lastTally(d)
	d.Printf("%v", total)

	marks, err := kept.Pairs().Collect(d)
	if err != nil {
		return err
	}
	for i := 1; i < len(marks); i++ {
		if before, after := marks[i-1].Key, marks[i].Key; bytes.Compare(before.Key, after.Key) > 0 {
			return fmt.Errorf("out of order: %v comes after %v", after, before)
		}
	}
	if args.Report == "" {
		return nil
	}
	return jobs.Map(jobs.Rows(1, 1), func(_ *jobs.Task, _ int64, emit jobs.Emit[string, string]) error {
		emit("checksum", total.checksum().Text(16))
		return nil
	}).Sort().Write(d, args.Report, jobs.Text)
}).Explain("It fails, naming the place, if rows are out of order within or between parts. Compare the checksum with teragen's.",
	jobs.Example{Args: []string{strings.Repeat("0123456789", 10)}, Output: "checksum\tb1fc4bbc\n", Prints: "rows 1\nchecksum 2986101692 (hex b1fc4bbc)\n"})

// outline keeps enough of a split to judge the order of the whole: its first and
// last records and, if there are any, the first two that are out of order.
type outline struct {
	read       tally
	last       mark
	disordered bool
}

func (o *outline) add(t *jobs.Task, record []byte, emit jobs.Emit[mark, jobs.None]) error {
	this := mark{record[:keySize], t.File(), t.Offset()}
	o.read.add(record)
	if o.read.Rows == 1 {
		emit(this, jobs.None{})
	} else if !o.disordered && bytes.Compare(o.last.Key, this.Key) > 0 {
		o.disordered = true
		emit(o.last, jobs.None{})
		emit(this, jobs.None{})
	}
	o.last = this
	return nil
}

func (o *outline) finish(t *jobs.Task, emit jobs.Emit[mark, jobs.None]) error {
	o.read.count(t)
	if o.read.Rows > 0 {
		emit(o.last, jobs.None{})
	}
	return nil
}

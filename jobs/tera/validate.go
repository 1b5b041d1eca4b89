package tera

import (
	"bytes"
	"fmt"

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
	kept, err := jobs.MapWith(jobs.FixedWidth(RecordSize, args.In), outline).Keep(d)
	if err != nil {
		return err
	}
	total := lastTally(d)
	d.Printf("%v", total)

	marks, err := kept.Collect(d)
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
})

// outline keeps enough of a split to judge the order of the whole: its first and
// last records and, if there are any, the first two that are out of order.
func outline(t *jobs.Task, emit jobs.Emit[mark, jobs.None], each func(func([]byte) error) error) error {
	var read tally
	var last mark
	var disordered bool
	err := each(func(record []byte) error {
		this := mark{record[:keySize], t.File(), t.Offset()}
		if read.add(record); read.Rows == 1 {
			emit(this, jobs.None{})
		} else if !disordered && bytes.Compare(last.Key, this.Key) > 0 {
			disordered = true
			emit(last, jobs.None{})
			emit(this, jobs.None{})
		}
		last = this
		return nil
	})
	if read.count(t); read.Rows > 0 {
		emit(last, jobs.None{})
	}
	return err
}

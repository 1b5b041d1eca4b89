package tera

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"mrw/jobs"
)

// rowCount reads 5000, 5k, 5m, 5b and 5t, as Hadoop's teragen does.
type rowCount int64

func (c *rowCount) UnmarshalText(text []byte) error {
	digits, unit := strings.ToLower(string(text)), uint64(1)
	for suffix, size := range map[string]uint64{"k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12} {
		if before, found := strings.CutSuffix(strings.ToLower(string(text)), suffix); found {
			digits, unit = before, size
		}
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || n > math.MaxInt64/RecordSize/unit {
		return errors.New("write a number of rows, such as 5000, 5k or 5m")
	}
	*c = rowCount(n * unit)
	return nil
}

type genArgs struct {
	Rows rowCount
	Out  jobs.Out
}

// Gen writes the benchmark's input, byte for byte as Hadoop does.
var Gen = jobs.New("teragen", "write rows of 100 bytes for terasort", func(d *jobs.Driver, args genArgs) error {
	rows := jobs.Rows(int64(args.Rows), RecordSize)
	records := jobs.MapWith(rows, func(t *jobs.Task, emit jobs.Emit[[]byte, []byte], each func(func(int64) error) error) error {
		var source generator
		var written tally
		defer func() { written.count(t) }()
		return each(func(row int64) error {
			record := source.row(row)
			written.add(record)
			emit(record[:keySize], record[keySize:])
			return nil
		})
	})
	if err := records.Write(d, args.Out, jobs.Raw); err != nil {
		return err
	}
	d.Printf("%v", lastTally(d))
	return nil
})

package hadoop

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"mrw/jobs/subprocess"
	"mrw/wire"
)

const (
	jobGroup       = "Job Counters"
	frameworkGroup = "Map-Reduce Framework"
)

// namedCounter is one of mrw's counters, with the group and the name that Hadoop shows.
type namedCounter struct{ counter, group, name string }

// hadoopCounters are the engine's counters that Hadoop has too, in its order.
var hadoopCounters = []namedCounter{
	{wire.LaunchedMaps, jobGroup, "Launched map tasks"},
	{wire.LaunchedReducers, jobGroup, "Launched reduce tasks"},
	{wire.NodeLocalMaps, jobGroup, "Data-local map tasks"},
	{wire.RackLocalMaps, jobGroup, "Rack-local map tasks"},
	{wire.RemoteMaps, jobGroup, "Other local map tasks"},
	{wire.MapSlotMilliseconds, jobGroup, "Total time spent by all maps in occupied slots (ms)"},
	{wire.ReduceSlotMilliseconds, jobGroup, "Total time spent by all reduces in occupied slots (ms)"},
	{wire.MapInputRecords, frameworkGroup, "Map input records"},
	{wire.MapOutputRecords, frameworkGroup, "Map output records"},
	{wire.MapOutputBytes, frameworkGroup, "Map output bytes"},
	{wire.CombineInputRecords, frameworkGroup, "Combine input records"},
	{wire.CombineOutputRecords, frameworkGroup, "Combine output records"},
	{wire.ReduceInputGroups, frameworkGroup, "Reduce input groups"},
	{wire.ShuffleBytes, frameworkGroup, "Reduce shuffle bytes"},
	{wire.ReduceInputRecords, frameworkGroup, "Reduce input records"},
	{wire.ReduceOutputRecords, frameworkGroup, "Reduce output records"},
	{wire.SpilledRecords, frameworkGroup, "Spilled Records"},
	{wire.CPUMilliseconds, frameworkGroup, "CPU time spent (ms)"},
	{wire.PeakMapMemoryBytes, frameworkGroup, "Peak Map Physical memory (bytes)"},
	{wire.PeakReduceMemoryBytes, frameworkGroup, "Peak Reduce Physical memory (bytes)"},
	{wire.MapInputBytes, "File Input Format Counters", "Bytes Read"},
	{wire.OutputBytes, "File Output Format Counters", "Bytes Written"},
}

func (s *shell) printCounters(w io.Writer, counters wire.Counters) {
	var rows []namedCounter
	others := maps.Clone(counters)
	for _, known := range hadoopCounters {
		if _, has := counters[known.counter]; has {
			rows = append(rows, known)
			delete(others, known.counter)
		}
	}
	for _, counter := range slices.Sorted(maps.Keys(others)) {
		group, name, isOwn := subprocess.SplitCounter(counter)
		if !isOwn {
			group, name = jobGroup, counter
		}
		rows = append(rows, namedCounter{counter, group, name})
	}
	slices.SortStableFunc(rows, func(a, b namedCounter) int { return cmp.Compare(a.group, b.group) })
	for i, row := range rows {
		if i == 0 || row.group != rows[i-1].group {
			fmt.Fprintf(w, "\t%s\n", s.Printable(row.group))
		}
		fmt.Fprintf(w, "\t\t%s=%d\n", s.Printable(row.name), counters[row.counter])
	}
}

package cmd

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"mrw/wire"
)

func printFailure(w io.Writer, prefix string, failure *wire.Failure) {
	fmt.Fprintln(w, prefix+printableLine(failure.Message))
	for line := range strings.Lines(printable(failure.Detail)) {
		fmt.Fprintln(w, "    "+strings.TrimSuffix(line, "\n"))
	}
}

func printBottlenecks(w io.Writer, status wire.JobStatus) {
	for _, b := range status.HeldBackBy {
		fmt.Fprintf(w, "held back: %s\n    %s\n", printableLine(b.Cause), printableLine(b.Remedy))
	}
}

func elapsed(status wire.JobStatus) time.Duration {
	duration := time.Duration(status.Seconds * float64(time.Second))
	if duration > time.Minute {
		return duration.Round(time.Second)
	}
	return duration.Round(10 * time.Millisecond)
}

func printHeadline(w io.Writer, status wire.JobStatus) {
	line := fmt.Sprintf("%s (%s) %s after %v", status.Name, status.ID, status.State, elapsed(status))
	if status.WaitingFor != "" {
		line += ", waiting for " + status.WaitingFor
	} else if status.State == wire.Succeeded && status.Output != "" && status.Delivery == nil {
		line += ": " + status.Output.String()
	}
	fmt.Fprintln(w, printableLine(line))
}

// printCounters leaves out the engine's counters that are zero.
func printCounters(w io.Writer, counters wire.Counters) {
	var rows [][2]string
	var nameWidth, valueWidth int
	for _, name := range slices.Sorted(maps.Keys(counters)) {
		row, own := [2]string{printableLine(name), humanize.Comma(counters[name])}, strings.Contains(name, ".")
		if !own && strings.HasSuffix(name, "_bytes") {
			row[1] = humanize.Bytes(uint64(counters[name]))
		}
		if own || counters[name] != 0 {
			rows = append(rows, row)
			nameWidth = max(nameWidth, len(row[0]))
			valueWidth = max(valueWidth, len(row[1]))
		}
	}
	for _, row := range rows {
		fmt.Fprintf(w, "  %-*s  %*s\n", nameWidth, row[0], valueWidth, row[1])
	}
}

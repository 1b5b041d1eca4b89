package cmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"mrw/wire"
)

func jsonFlag(into *bool) cli.Flag { return toggle(into, "json", "print the result as JSON") }

func printJSON[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// watch shows a job's progress until it ends and, unless quiet, what its driver prints.
func watch(ctx context.Context, client *wire.Client, id wire.JobID, quiet bool) (wire.JobStatus, error) {
	display := newDisplay()
	defer display.close()
	shown := 0
	return client.Follow(ctx, id, func(status wire.JobStatus) {
		display.update(status)
		for ; shown < len(status.Printed) && !quiet; shown++ {
			display.print(status.Printed[shown])
		}
	})
}

// conclude fetches the output of a job that has ended, if it belongs on this machine, and shows the result.
func conclude(ctx context.Context, client *wire.Client, status wire.JobStatus, asJSON, mustFetch bool) error {
	if status.State == wire.Succeeded && status.Delivery != nil {
		switch err := deliver(ctx, storeOf(client), status, *status.Delivery); {
		case errors.Is(err, errFetchedAlready) && !mustFetch:
			fmt.Fprintf(os.Stderr, "%s: %v\n", status.ID, err)
			status.Output = ""
		case err != nil:
			return fmt.Errorf("%s: %w", status.ID, err)
		default:
			status.Output, status.Delivery = status.Delivery.Path, nil
		}
	}
	if asJSON {
		if err := printJSON(status); err != nil {
			return err
		}
	}
	if status.State == wire.Succeeded && !asJSON {
		printHeadline(os.Stderr, status)
		printCounters(os.Stderr, status.Counters)
		printHindrances(os.Stderr, status)
	}
	return verdict(status)
}

// verdict is nil for a job that has succeeded. It shows why one has failed.
func verdict(status wire.JobStatus) error {
	switch status.State {
	case wire.Killed:
		return fmt.Errorf("%s was killed", status.ID)
	case wire.Failed:
		printFailure(os.Stderr, "mrw: ", status.Failure)
		return errReported
	default:
		return nil
	}
}

func printFailure(w io.Writer, prefix string, failure *wire.Failure) {
	fmt.Fprintln(w, prefix+printableLine(failure.Message))
	for line := range strings.Lines(printable(failure.Detail)) {
		fmt.Fprintln(w, "    "+strings.TrimSuffix(line, "\n"))
	}
}

func printHindrances(w io.Writer, status wire.JobStatus) {
	for _, h := range status.HeldBackBy {
		fmt.Fprintf(w, "held back: %s\n    %s\n", printableLine(h.Cause), printableLine(h.Remedy))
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
			rows, nameWidth, valueWidth = append(rows, row), max(nameWidth, len(row[0])), max(valueWidth, len(row[1]))
		}
	}
	for _, row := range rows {
		fmt.Fprintf(w, "  %-*s  %*s\n", nameWidth, row[0], valueWidth, row[1])
	}
}

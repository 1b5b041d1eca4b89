// Package numeric holds the compiled-in jobs that compute with numbers, most of them in loops.
package numeric

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"mrw/jobs"
)

// fieldsOf splits a line at commas if it has any and no blanks between its values,
// and otherwise at blanks. A blank line, or a comment that starts with #, has none.
func fieldsOf(line string) []string {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "#") {
		return nil
	}
	cells := strings.Split(line, ",")
	for i := range cells {
		if cells[i] = strings.TrimSpace(cells[i]); strings.ContainsFunc(cells[i], unicode.IsSpace) {
			return strings.Fields(line) // a comma here is a decimal one, and is then refused
		}
	}
	if line == "" {
		return nil
	}
	return cells
}

func parseFloat(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, jobs.BadRecord("%q is not a number", text)
	}
	return x, nil
}

func parseIndex(text string) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, jobs.BadRecord("%q is not a whole number", text)
	}
	return n, nil
}

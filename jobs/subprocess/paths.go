package subprocess

import "strings"

// SplitPaths cuts a list at the commas that are neither within a pattern's braces nor after a backslash.
func SplitPaths(list string) []string {
	pieces := cutAtCommas(list)
	paths := []string{pieces[0]}
	for _, piece := range pieces[1:] {
		if start, escaped := strings.CutSuffix(paths[len(paths)-1], `\`); escaped {
			paths[len(paths)-1] = start + "," + piece
		} else {
			paths = append(paths, piece)
		}
	}
	return paths
}

// EscapeCommas returns the list whose only path is this one.
func EscapeCommas(path string) string { return strings.Join(cutAtCommas(path), `\,`) }

// cutAtCommas cuts at each comma that is not within braces.
func cutAtCommas(list string) (pieces []string) {
	start, depth := 0, 0
	for i, c := range list {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == ',' && depth <= 0:
			pieces, start = append(pieces, list[start:i]), i+1
		}
	}
	return append(pieces, list[start:])
}

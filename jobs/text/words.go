package text

import "iter"

var isSeparator = [256]bool{' ': true, '\t': true, '\n': true, '\r': true, '\f': true}

// Words splits a line as Hadoop's examples do: at space, TAB, LF, CR and form
// feed, and at no other of Unicode's spaces.
func Words(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := 0; end < len(line); end++ {
			start := end
			for end < len(line) && !isSeparator[line[end]] {
				end++
			}
			if end > start && !yield(line[start:end]) {
				return
			}
		}
	}
}

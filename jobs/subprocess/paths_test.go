package subprocess

import (
	"slices"
	"testing"
)

func FuzzEscapedPathsStayWhole(f *testing.F) {
	for _, path := range []string{"a,b", `a\,b`, "{a,b},c", "a},{b,", `,\`} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if got := SplitPaths(EscapeCommas(path)); !slices.Equal(got, []string{path}) {
			t.Errorf("%q became %q", path, got)
		}
	})
}

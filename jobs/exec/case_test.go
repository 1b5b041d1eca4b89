package exec

import (
	"errors"
	"testing"

	"mrw/wire"
)

// The parenthesis after a pattern would pass for the end of the substitution, and the line would be split into words.
func TestACaseWithinAQuotedSubstitutionIsRefused(t *testing.T) {
	for script, isRefused := range map[string]bool{
		`printf %s "$(case x in x) printf %s {};; esac)"`:            true,
		`printf %s "$(: $(date); case x in x) printf %s {};; esac)"`: true,
		`: "$(date)"; case x in x) printf %s {};; esac`:              false,
		`printf %s "$(printf 'case ' staircase {})"`:                 false,
	} {
		if words, err := withLine([]string{"sh", "-c", script}, "a  b"); errors.Is(err, wire.ErrInvalid) != isRefused {
			t.Errorf("%s became %q, with the error %v", script, words, err)
		}
	}
}

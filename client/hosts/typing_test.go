package hosts

import (
	"errors"
	"strings"
	"testing"

	"mrw/wire"
)

func TestPunctuationDoesNotBecomePartOfARackOrAFolder(t *testing.T) {
	for line, want := range map[string]string{
		"a rack=r1, slots=2": "only spaces between options",
		"a rack=r1,slots=2":  "only spaces between options",
		"a dir=/disk1;":      "only spaces between options",
		"a rack=“room 2”":    `remove "\u201c"`,
		"a rack=r1\u200b":    `remove "\u200b"`,
	} {
		if _, err := parse("lab", line); !errors.Is(err, wire.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
	const rack = "Ada’s room, row=2"
	if all, err := parse("lab", `a rack="`+rack+`"`); err != nil || all[0].Rack != rack {
		t.Errorf("got %+v, %v", all, err)
	}
}

package worker

import (
	"bytes"
	"strings"
)

// tail keeps the end of what an attempt prints. If Go's runtime starts to
// report a crash it keeps the start of that instead, since the cause comes first.
type tail struct {
	text    []byte
	crashed bool
}

const tailSize = 4 << 10

func (t *tail) Write(p []byte) (int, error) {
	if t.crashed {
		t.text = append(t.text, p[:min(len(p), tailSize-len(t.text))]...)
		return len(p), nil
	}
	t.text = append(t.text, p...)
	for _, opening := range []string{"panic: ", "fatal error: "} {
		if at := bytes.Index(t.text, []byte(opening)); at == 0 || at > 0 && t.text[at-1] == '\n' {
			t.text, t.crashed = t.text[at:min(len(t.text), at+tailSize)], true
			return len(p), nil
		}
	}
	t.text = t.text[:copy(t.text, t.text[max(len(t.text)-tailSize, 0):])]
	return len(p), nil
}

func (t *tail) String() string { return strings.TrimSpace(string(t.text)) }

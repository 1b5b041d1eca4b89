package records

import (
	"bytes"
	"errors"
	"strings"
)

// Rows visits the records of CSV, in which a field that starts with a quote runs to
// the closing one, over any line ends. A quote anywhere else is an ordinary
// character, as spreadsheets have it. The piece must start where a record does.
func Rows(in Input, separator byte, visit Visit) error { return scan(in, separator, visit) }

func (s *scanner) findEndOutsideQuotes() (end, ending int) {
	first := 0
	if s.offset == 0 && bytes.HasPrefix(s.window, byteOrderMark) {
		first = len(byteOrderMark)
	}
	quoted, closedAt := false, -2
	for i := first; i < len(s.window); i++ {
		switch b := s.window[i]; {
		case b == '"' && quoted:
			quoted, closedAt = false, i
		case b == '"':
			quoted = i == first || s.window[i-1] == s.separator || closedAt == i-1 // the last is a doubled quote
		case !quoted && (b == '\n' || b == '\r'):
			return s.findEnd(i)
		}
	}
	return len(s.window), 0
}

// Fields takes a record of CSV apart. A line end within a field becomes LF.
func Fields(record string, separator byte) (fields []string, err error) {
	for more := true; more; {
		var field string
		if !strings.HasPrefix(record, `"`) {
			field, record, more = strings.Cut(record, string(separator))
			fields = append(fields, field)
			continue
		}
		end := 1
		for {
			next := strings.IndexByte(record[end:], '"')
			if next < 0 {
				return nil, errors.New("a quote is never closed")
			}
			end += next + 1
			if !strings.HasPrefix(record[end:], `"`) {
				break
			}
			end++
		}
		fields = append(fields, unquoter.Replace(record[1:end-1]))
		if record, more = strings.CutPrefix(record[end:], string(separator)); !more && record != "" {
			return nil, errors.New("a field goes on after its closing quote")
		}
	}
	return fields, nil
}

var unquoter = strings.NewReplacer(`""`, `"`, "\r\n", "\n", "\r", "\n")

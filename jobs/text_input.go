package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"mrw/jobs/engine"
	"mrw/jobs/internal/codec"
	"mrw/jobs/internal/records"
)

// Lines reads text. A line ends at LF, CRLF or a lone CR, which is removed, as is a
// byte order mark. UTF-16 with such a mark becomes UTF-8. Other bytes pass through
// unchanged. Like every input, it decompresses files by their extension.
func Lines(paths ...In) Input[string] {
	return Input[string]{"lines", filesAt(paths), func(t *engine.Task, visit func(string) error) engine.ReadPiece {
		var slab codec.Slab
		return func(in records.Input) error {
			t.InText = true
			return records.Lines(in, func(line []byte, offset int64) error {
				t.StartRecord(offset)
				return visit(slab.String(line))
			})
		}
	}}
}

// NLines is [Lines] with n lines for each map, for lines that each stand for much
// work. A file that is compressed or in UTF-16 still goes to one map.
func NLines(n int, paths ...In) Input[string] {
	lines := Lines(paths...)
	lines.description = fmt.Sprint(n, " lines")
	lines.source.Scan = records.Lines
	lines.source.RecordsPerMap = max(n, 1)
	return lines
}

// Parse is a format of your own on top of another. Parse may give any number of
// records for each one. An error of its own makes that one a [BadRecord].
func Parse[From, To any](input Input[From], parse func(record From, yield func(To)) error) Input[To] {
	return Input[To]{input.description + " parsed", input.source, func(t *engine.Task, visit func(To) error) engine.ReadPiece {
		var visitErr error
		yield := func(parsed To) {
			if visitErr == nil {
				visitErr = visit(parsed)
			}
		}
		return input.reader(t, func(record From) error {
			if err := parse(record, yield); err != nil && visitErr == nil {
				return judge(t, record, badRecord{err})
			}
			return visitErr
		})
	}}
}

// KeyValues reads lines as [Text] writes them, cut at the first TAB. With none, the value is empty.
func KeyValues(paths ...In) Input[Pair[string, string]] {
	return Parse(Lines(paths...), func(line string, yield func(Pair[string, string])) error {
		key, value, _ := strings.Cut(line, "\t")
		yield(Pair[string, string]{key, value})
		return nil
	})
}

// JSONLines reads a JSON value from each line that is not blank, as [json.Unmarshal] does.
func JSONLines[T any](paths ...In) Input[T] {
	return Parse(Lines(paths...), func(line string, yield func(T)) (err error) {
		var value T
		if strings.TrimSpace(line) == "" {
			return nil
		} else if !utf8.ValidString(line) { // Unmarshal would replace such bytes without a word
			return errors.New("the line is not UTF-8")
		}
		if err = json.Unmarshal([]byte(line), &value); err == nil {
			yield(value)
		}
		return err
	})
}

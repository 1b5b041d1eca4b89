package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrw/jobs/engine"
	"mrw/jobs/internal/codec"
	"mrw/jobs/internal/records"
	"mrw/wire"
)

// Lines reads text. A line ends at LF, CRLF or a lone CR, which is removed, as is a
// byte order mark. UTF-16 with such a mark becomes UTF-8. Other bytes pass through
// unchanged, unless an encoding is named. Like every input, it decompresses files by their extension.
func Lines(paths ...In) Input[string] {
	return Input[string]{description: "lines", source: filesAt(paths), reader: readLines}
}

func readLines(t *engine.Task, visit func(string) error) engine.ReadPiece {
	var slab codec.Slab
	return func(in records.Input) error {
		t.InText = true
		return records.LinesAs(in, slab.String, func(line string, offset int64) error {
			if err := t.StartRecord(offset); err != nil {
				return err
			}
			return visit(line)
		})
	}
}

// LinesWithCR is [Lines], except that a CR within a line is part of it, as Unix tools have it.
// Only in a file with no LF in its first mebibyte does a lone CR end a line.
func LinesWithCR(paths ...In) Input[string] {
	lines := Lines(paths...)
	lines.source.Text.KeepCR = true
	return lines
}

// Delimited is [Lines] for records that end at a delimiter, such as "\n\n" for paragraphs. Line ends are then data.
// The search for each delimiter starts after the one before, so "a\n\n\nb" has the records "a" and "\nb".
func Delimited(delimiter string, paths ...In) Input[string] {
	lines := Lines(paths...)
	lines.description = fmt.Sprintf("delimited by %q", delimiter)
	if lines.source.Text.Delimiter = delimiter; delimiter == "" {
		lines.err = BadInput("the delimiter of records cannot be empty")
	}
	return lines
}

// Encoding has an input of text converted to UTF-8 from this encoding, whatever --encoding says.
// A file that starts with a byte order mark goes by that.
func (in Input[R]) Encoding(name Encoding) Input[R] {
	in.source.Text.Encoding = cmp.Or(string(name), in.source.Text.Encoding)
	return in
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
// records for each one. An error of its own makes that one a [BadRecord], unless it is a [BadInput].
func Parse[From, To any](input Input[From], parse func(record From, yield func(To)) error) Input[To] {
	functions := append(slices.Clip(input.functions), parse)
	return Input[To]{description: input.description + " parsed", source: input.source, functions: functions, err: input.err, loadedBytes: input.loadedBytes, reader: func(t *engine.Task, visit func(To) error) engine.ReadPiece {
		var visitErr error
		yield := func(parsed To) {
			if visitErr == nil {
				visitErr = visit(parsed)
			}
		}
		return input.reader(t, func(record From) error {
			if err := parse(record, yield); err != nil && visitErr == nil && errors.Is(err, wire.ErrInvalid) {
				return err
			} else if err != nil && visitErr == nil {
				return rejectIfBad(t, record, badRecord{err})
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

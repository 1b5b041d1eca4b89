package tables

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"mrw/jobs"
)

// side is LEFT or RIGHT. In a reducer, a key's rows of RIGHT come first and are buffered, and those of LEFT then stream past them.
type side uint8

const (
	right side = iota
	left
)

var bothSides = [...]side{left, right}

func (s side) String() string { return [...]string{"right", "left"}[s] }

type joinKey = jobs.Grouped[string, side]

// joinRow is a row as it is to stand in the output.
type joinRow struct {
	Key    []byte // empty if it is written as it is compared
	Others []byte // each with a separator before it, or as a [schema.Row] is encoded
}

func (r joinRow) key(compared string) string {
	if len(r.Key) > 0 {
		return string(r.Key)
	}
	return compared
}

// counter is a task or [sideCounts].
type counter interface{ Count(name string, n int64) }

// joinInput is one side of a join, whose records are of type R.
type joinInput[R any] struct {
	*textKeys
	records jobs.Input[R]
	size    int64 // as it is stored
	// cut returns a record's key as it is compared, and its row, which is valid until the next call. A record that is no row gives errBlank.
	cut func(counter, R) (compared string, row joinRow, err error)
	// missing stands for the other fields of a row that has no partner here.
	missing []byte
}

var errBlank = errors.New("the line is blank")

// sideArgs is the arguments as they apply to one side.
type sideArgs struct {
	*textKeys
	path   jobs.In
	files  jobs.TableFiles
	field  int
	column string
	jobs.TableInput
}

func (args joinArgs) side(d *jobs.Driver, from side) (s sideArgs, err error) {
	s = sideArgs{path: args.Left, field: cmp.Or(args.LeftField, args.Field), column: args.Column, TableInput: args.TableInput}
	s.Encoding, s.From = cmp.Or(args.LeftEncoding, args.Encoding), cmp.Or(args.LeftFrom, args.From)
	if from == right {
		s.path, s.field, s.column = args.Right, cmp.Or(args.RightField, args.Field), cmp.Or(args.RightColumn, args.Column)
		s.Encoding, s.From = cmp.Or(args.RightEncoding, args.Encoding), cmp.Or(args.RightFrom, args.From)
	}
	s.textKeys = newTextKeys(from, s.Encoding)
	if args.Column != "" || args.AnyOrder {
		s.files, err = jobs.ListTable(d, s.path)
	}
	return s, err
}

func (s sideArgs) lines() joinInput[string] {
	var others []byte
	in := joinInput[string]{textKeys: s.textKeys, records: jobs.LinesWithCR(s.path).Encoding(s.Encoding), size: s.files.Size}
	separator, keyField := string(cmp.Or(s.Separator, "\t")), s.field
	in.cut = func(c counter, line string) (key string, _ joinRow, _ error) {
		if line == "" {
			return "", joinRow{}, errBlank
		}
		var count int
		others = others[:0]
		for field := range strings.SplitSeq(line, separator) {
			if count++; count == keyField {
				key = field
			} else {
				others = append(append(others, '\t'), field...)
			}
		}
		if count < keyField {
			return "", joinRow{}, jobs.BadRecord("there is no field %d", keyField)
		}
		in.count(c, key)
		return key, joinRow{Others: others}, nil
	}
	return in
}

// csv returns rows that are written with this separator, and the names of the columns beside the key.
func (s sideArgs) csv(rows table, separator byte) (in joinInput[jobs.Row], others []string, err error) {
	keyAt, err := rows.column(s.column)
	encoder, encoderErr := newRowEncoder(separator)
	if err = cmp.Or(err, encoderErr); err != nil {
		return in, nil, err
	}
	in = joinInput[jobs.Row]{textKeys: s.textKeys, records: rows.Input, size: s.files.Size}
	in.cut = func(c counter, row jobs.Row) (string, joinRow, error) {
		if err := rows.check(row.Header); err != nil {
			return "", joinRow{}, err
		}
		key := row.Fields[keyAt]
		in.count(c, key)
		copy(row.Fields[1:], row.Fields[:keyAt]) // so that the key comes first
		row.Fields[0] = key
		line, err := encoder.encode(row.Fields)
		if err != nil {
			return "", joinRow{}, err
		}
		compared := normalized(key)
		return compared, cutKey(line, key, compared), nil
	}
	others = slices.DeleteFunc(slices.Clone(rows.header.Fields), func(name string) bool { return name == s.column })
	if len(others) > 0 {
		in.missing, err = encoder.encode(append([]string{""}, slices.Repeat([]string{s.Null}, len(others))...))
		in.missing = slices.Clone(in.missing)
	}
	return in, others, err
}

// normalized is how a key of CSV is compared.
func normalized(key string) string { return norm.NFC.String(strings.TrimSpace(key)) }

// cutKey takes apart a line of CSV whose first field is key.
func cutKey(line []byte, key, compared string) joinRow {
	length := len(key)
	if line[0] == '"' {
		length += strings.Count(key, `"`) + len(`""`)
	}
	if string(line[:length]) == compared {
		return joinRow{Others: line[length:]}
	}
	return joinRow{line[:length], line[length:]}
}

package tables

import (
	"cmp"
	"regexp"
	"strings"

	"mrw/jobs"
	"mrw/jobs/schema"
)

// columnKey is one --column option.
type columnKey struct {
	name             string
	index            int
	numeric, reverse bool
}

var columnLetters = regexp.MustCompile(`:[nr]+$`)

func (args sortArgs) columnKeys() (keys []columnKey) {
	for _, column := range args.Column {
		letters := columnLetters.FindString(column)
		key := columnKey{name: strings.TrimSuffix(column, letters), numeric: strings.Contains(letters, "n"), reverse: strings.Contains(letters, "r")}
		if letters == "" {
			key.numeric, key.reverse = args.Numeric, args.Reverse
		}
		keys = append(keys, key)
	}
	return keys
}

// Missing values sort last, in either direction.
const presentTag, missingTag = 0, 1

// appendField appends the key of a row's field i.
func (k *columnKey) appendField(dst []byte, row *jobs.Row, i int) (_ []byte, err error) {
	text := row.Fields[i]
	if k.numeric {
		text, err = row.Number(i)
	}
	if row.IsNull(i) || k.numeric && text == "" {
		return append(dst, missingTag), err
	} else if k.numeric {
		return k.directed(appendScientific(append(dst, presentTag), text), len(dst)+1), nil
	}
	return k.directed(appendText(append(dst, presentTag), text), len(dst)+1), nil
}

// appendValue appends the key of a typed value. Here k.numeric is set only for text that is to be read as a number.
func (k *columnKey) appendValue(dst []byte, v schema.Value) ([]byte, error) {
	if v.IsNull() {
		return append(dst, missingTag), nil
	} else if k.numeric {
		return k.appendField(dst, &jobs.Row{Fields: []string{v.Text()}, Header: []string{k.name}}, 0)
	}
	return k.directed(v.AppendKey(append(dst, presentTag)), len(dst)+1), nil
}

func (k *columnKey) directed(key []byte, start int) []byte {
	if k.reverse {
		flip(key[start:])
	}
	return key
}

// sortByColumns keeps rows with equal keys in input order.
func sortByColumns(d *jobs.Driver, args sortArgs) error {
	if asksForTypes(args.TableInput, args.TableOutput) {
		return sortTyped(d, args)
	}
	files, err := jobs.ListTable(d, args.In...)
	if err != nil {
		return err
	} else if hasTypes(files) {
		return sortTyped(d, args)
	}
	rows, err := openTable(d, args.TableFlags, files, args.In...)
	keys := args.columnKeys()
	for i := 0; i < len(keys) && err == nil; i++ {
		keys[i].index, err = rows.column(keys[i].name)
	}
	encoder, encoderErr := newRowEncoder(rows.separator)
	if err := cmp.Or(err, encoderErr); err != nil {
		return err
	}
	appendKey := func(key []byte, row jobs.Row) ([]byte, error) {
		err := rows.check(row.Header)
		for i := 0; i < len(keys) && err == nil; i++ {
			key, err = keys[i].appendField(key, &row, keys[i].index)
		}
		return key, err
	}
	sorted := ordered(args, rows.Input, appendKey, func(row jobs.Row) ([]byte, error) { return encoder.encode(row.Fields) }, asItIs)
	return sorted.Write(d, args.Out, withHeader(linesOnly[jobs.None, []byte], rows.separator, rows.header.Fields))
}

func sortTyped(d *jobs.Driver, args sortArgs) error {
	opened, err := jobs.OpenTable(d, args.TableInput, args.In...)
	if err != nil {
		return err
	}
	args.To = cmp.Or(args.To, opened.Format())
	table, err := selectWhole(opened, args.TableOutput)
	keys := args.columnKeys()
	for i := 0; i < len(keys) && err == nil; i++ {
		key, reading := &keys[i], table.keyReading()
		if key.numeric && args.Decimal == "," { // which only the table knows how to read
			reading = jobs.AsNumber
		}
		var own schema.Type
		key.index, own, err = table.addKey(key.name, reading)
		key.numeric = key.numeric && own.Kind == schema.String
	}
	if err != nil {
		return err
	}
	appendKey := func(key []byte, row schema.Row) (_ []byte, err error) {
		for i := 0; i < len(keys) && err == nil; i++ {
			key, err = keys[i].appendValue(key, row[keys[i].index])
		}
		return key, err
	}
	var encoded []byte
	var decoded schema.Row
	sorted := ordered(args, table.rows, appendKey, func(row schema.Row) (_ []byte, err error) {
		encoded, err = row[:len(table.columns)].AppendBinary(encoded[:0])
		return encoded, err
	}, func(encoded []byte) (_ schema.Row, err error) {
		decoded, err = decoded[:0].AppendEncoded(string(encoded))
		return decoded, err
	})
	return jobs.WriteTable(d, sorted, table.columns, args.Out, args.TableOutput)
}

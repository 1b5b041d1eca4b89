package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"mrw/jobs/engine"
	"mrw/jobs/internal/codec"
	"mrw/jobs/internal/jsoncodec"
	"mrw/jobs/internal/records"
	"mrw/jobs/schema"
)

// jsonObjects reads the lines that are not blank. If parse, which is made for each piece, finds a line bad, it returns the reason as a [BadRecord].
func jsonObjects[R any](paths []In, start func(t *engine.Task, visit func(R) error) (parse func(line string) error, err error)) Input[R] {
	return Input[R]{description: "json objects", source: filesAt(paths), reader: func(t *engine.Task, visit func(R) error) engine.ReadPiece {
		var slab codec.Slab
		return func(in records.Input) error {
			parse, err := start(t, visit)
			if err != nil {
				return err
			}
			t.InText = true
			checkLayout := sync.OnceValue(func() error { return checkJSONLayout(in, reflect.TypeFor[struct{}]()) })
			err = records.LinesAs(in, slab.String, func(line string, offset int64) error {
				err := t.StartRecord(offset)
				if line = strings.TrimSpace(line); err != nil || line == "" {
					return err
				} else if line[0] != '{' {
					err = BadRecord("the line is not a JSON object")
				} else {
					err = parse(line)
				}
				if err == nil {
					return nil
				} else if _, isBad := errors.AsType[badRecord](err); !isBad {
					return err
				} else if err := checkLayout(); err != nil {
					return err
				}
				return t.Reject(line, err)
			})
			if errors.Is(err, records.ErrTooLong) {
				return cmp.Or(checkLayout(), err)
			}
			return err
		}
	}}
}

func (s *tableScan) jsonInput(paths []In) Input[schema.Row] {
	var names []string
	for _, column := range s.columns {
		if !column.inFolder && !slices.Contains(names, column.Name) {
			names = append(names, column.Name)
		}
	}
	return jsonObjects(paths, func(t *engine.Task, visit func(schema.Row) error) (func(string) error, error) {
		placed, err := s.place(t.File, names)
		members, slab := newJSONMembers(names, s.isWhole), rowSlab{reuses: s.reusesRows}
		return func(line string) (err error) {
			if err := members.read(line); err != nil {
				return badRecord{err}
			}
			row := slab.next(len(s.columns))
			for i, from := range placed.from {
				if from < 0 || members.values[from] == "" {
					row[i] = placed.constants[i]
				} else if row[i], err = s.columns[i].parseJSON(members.values[from]); err != nil {
					return badRecord{err}
				}
			}
			if kept, err := s.keeps(row); err != nil {
				return badRecord{err}
			} else if !kept {
				return nil
			}
			return visit(slab.take(s.width))
		}, err
	})
}

func (c *scanColumn) parseJSON(text string) (value schema.Value, err error) {
	if c.isGuess {
		value, err = c.Type.ParsePlainJSON(text)
	} else {
		value, err = c.Type.ParseJSON(text)
	}
	if err != nil {
		err = c.misfit(text)
	}
	return value, err
}

// jsonMembers finds the text of some members of each object.
type jsonMembers struct {
	places       map[string]int
	values       []string // empty for a member that the object lacks
	refuseOthers bool
	splitter     jsoncodec.Splitter
	// last has the members of the object before, which most objects repeat in the same order.
	last []jsonMember
}

type jsonMember struct {
	key   string
	place int // or -1
}

func newJSONMembers(names []string, refuseOthers bool) *jsonMembers {
	m := &jsonMembers{places: map[string]int{}, values: make([]string, len(names)), refuseOthers: refuseOthers}
	for i, name := range names {
		m.places[name] = i
	}
	return m
}

func (m *jsonMembers) read(object string) error {
	clear(m.values)
	var count int
	return m.splitter.Split(object, func(key []byte, value string) error {
		if count == len(m.last) || m.last[count].key != string(key) {
			place, isWanted := m.places[string(key)]
			if !isWanted {
				place = -1
			}
			m.last = append(m.last[:count], jsonMember{string(key), place})
		}
		place := m.last[count].place
		if count++; place >= 0 {
			m.values[place] = value
		} else if m.refuseOthers {
			return fmt.Errorf("the rows from which the columns were taken have no %.60q: add it with --column-type %s, or name the columns that you want",
				key, typeOption(string(key)))
		}
		return nil
	})
}

// maxJSONColumns is past any real table. Objects with more keys use them as data.
const maxJSONColumns = 10_000

// inferJSONColumns takes the keys in the order in which it meets them.
func inferJSONColumns(d *Driver, encoding Encoding, sampled []In) (columns []tableColumn, err error) {
	var names []string
	var splitter jsoncodec.Splitter
	guesses := map[string]*schema.JSONGuess{}
	for i := 0; i < len(sampled) && err == nil; i++ {
		limit := newSampleLimit(len(sampled))
		err = jsonObjects(sampled[i:i+1], func(_ *engine.Task, visit func(string) error) (func(string) error, error) {
			return func(line string) error {
				if err := splitter.Split(line, func([]byte, string) error { return nil }); err != nil {
					return badRecord{err}
				}
				return visit(line)
			}, nil
		}).Encoding(encoding).Peek(d, func(line string) bool {
			columns = []tableColumn{} // not nil, as there are rows even if they have no keys
			_ = splitter.Split(line, func(key []byte, value string) error {
				if guesses[string(key)] == nil {
					names, guesses[string(key)] = append(names, string(key)), new(schema.JSONGuess)
				}
				guesses[string(key)].Add(value)
				return nil
			})
			return limit.takes(line) && len(names) <= maxJSONColumns
		})
	}
	if len(names) > maxJSONColumns {
		return nil, BadInput("the objects have more than %d different keys, which is too many columns for a table", maxJSONColumns)
	}
	for _, name := range names {
		columns = append(columns, guessedColumn(name, guesses[name]))
	}
	return columns, err
}

package tables

import (
	"slices"

	"mrw/jobs"
	"mrw/jobs/schema"
)

// wholeTable selects all the columns of a table, as they go to the output. A key that is compared as another type is
// selected a second time, after those.
type wholeTable struct {
	jobs.Table
	selected []jobs.Selected
	columns  []schema.Column // of the whole table
	rows     jobs.Input[schema.Row]
}

func selectWhole(table jobs.Table, output jobs.TableOutput) (t *wholeTable, err error) {
	t = &wholeTable{Table: table.Whole(), selected: passedOn(table, output, table.Names())}
	t.rows, t.columns, err = t.Select("", t.selected...)
	return t, err
}

// typeOf returns the type that a column has if it is read in this way.
func (t *wholeTable) typeOf(name string, as jobs.Reading) (schema.Type, error) {
	_, columns, err := t.Select("", jobs.Selected{Name: name, As: as})
	if err != nil {
		return schema.Type{}, err
	}
	return columns[0].Type, nil
}

// keyReading takes CSV as the text that it is, unless the user has given the column a type.
func (t *wholeTable) keyReading() jobs.Reading {
	if t.Format().IsDelimited() {
		return jobs.AsVerbatim
	}
	return jobs.AsTyped
}

// addKey returns where the rows will have a key, and its type.
func (t *wholeTable) addKey(name string, as jobs.Reading) (index int, own schema.Type, err error) {
	if own, err = t.typeOf(name, as); err != nil {
		return 0, own, err
	} else if own.Kind == schema.JSON {
		return 0, own, jobs.BadInput("the column %q holds JSON of any kind, so it cannot be a key: give it a type with --column-type", name)
	} else if index = slices.Index(t.Names(), name); index >= 0 && t.columns[index].Type.Equal(own) {
		return index, own, nil
	}
	t.selected = append(t.selected, jobs.Selected{Name: name, As: as})
	t.rows, _, err = t.Select("", t.selected...)
	return len(t.selected) - 1, own, err
}

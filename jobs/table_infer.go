package jobs

import (
	"cmp"
	"slices"

	"mrw/jobs/schema"
	"mrw/store"
)

// Types are guessed from the first rows of a few files.
const (
	sampledFiles = 8
	sampledRows  = 20_000
	sampledBytes = 4 << 20
)

// sampleLimit counts down the rows and the bytes that may still be read from one file.
type sampleLimit struct{ rows, bytes int }

func newSampleLimit(files int) *sampleLimit {
	return &sampleLimit{sampledRows / files, sampledBytes / files}
}

// takes counts a row, and reports whether there is room for another.
func (s *sampleLimit) takes(row string) bool {
	s.rows, s.bytes = s.rows-1, s.bytes-len(row)
	return s.rows > 0 && s.bytes > 0
}

func inferLayout(d *Driver, options TableInput, paths []In) (layout tableLayout, err error) {
	files, folders, err := listTableFiles(d, paths)
	if err != nil {
		return layout, err
	}
	layout.Size = store.TotalSize(files)
	if layout.Format = options.From; layout.Format == "" {
		if layout.Format, err = formatOf(d, files); err != nil {
			return layout, err
		}
	}
	dialect, err := options.dialect(layout.Format)
	switch {
	case err != nil || files == nil:
		return layout, err
	case layout.Format == ParquetFormat:
		layout.Columns, err = inferParquetColumns(d, files)
	case layout.Format == SequenceFormat:
		layout.Columns, err = inferSequenceColumns(d, files)
	case layout.Format == JSONLinesFormat:
		layout.Columns, err = inferJSONColumns(d, options.Encoding, toSample(files))
	default:
		layout.Columns, err = inferCSVColumns(d, dialect, paths, toSample(files))
	}
	if err != nil || layout.Columns == nil {
		return layout, err
	}
	for _, name := range folders.names {
		if layout.indexOf(name) < 0 {
			column := guessedColumn(name, folders.guesses[name])
			column.InFolder = true
			layout.Columns = append(layout.Columns, column)
		}
	}
	return layout, layout.declare(options.ColumnTypes)
}

// toSample returns the first file and the largest others, as many parts of a job's output may have no rows.
func toSample(files []store.Entry) (sampled []In) {
	files = slices.Clone(files)
	slices.SortStableFunc(files[1:], func(a, b store.Entry) int { return cmp.Compare(b.Size, a.Size) })
	for _, file := range files[:min(len(files), sampledFiles)] {
		sampled = append(sampled, In(file.Path))
	}
	return sampled
}

// typeGuess is a [schema.Guess] or a [schema.JSONGuess].
type typeGuess interface {
	Type() schema.Type
	Number() (schema.Type, bool)
}

func guessedColumn(name string, guess typeGuess) tableColumn {
	number, allNumbers := guess.Number()
	return tableColumn{Column: schema.Column{Name: name, Type: guess.Type()}, IsGuess: true, Number: number, AllNumbers: allNumbers}
}

func (l *tableLayout) indexOf(name string) int {
	return slices.IndexFunc(l.Columns, func(column tableColumn) bool { return column.Name == name })
}

// declare applies the user's types. In JSON, one may be for a key that the sampled rows lack.
func (l *tableLayout) declare(types []ColumnType) error {
	for _, declared := range types {
		i := l.indexOf(declared.Name)
		if i < 0 && l.Format != JSONLinesFormat {
			return BadInput("--column-type names the column %q, and the table has %.60q", declared.Name, Table{layout: *l}.Names())
		} else if i < 0 {
			i, l.Columns = len(l.Columns), append(l.Columns, tableColumn{})
		}
		l.Columns[i].Column, l.Columns[i].IsGuess, l.Columns[i].IsDeclared = schema.Column(declared), false, true
	}
	return nil
}

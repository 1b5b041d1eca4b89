package jobs

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"

	"mrw/jobs/internal/records"
	"mrw/jobs/internal/sequence"
	"mrw/jobs/schema"
	"mrw/store"
	"mrw/wire"
)

// Types are guessed from the first rows of a few files.
const (
	sampledFiles = 8
	sampledRows  = 20_000
	sampledBytes = 4 << 20
)

// sample is what is left of one file's share.
type sample struct{ rows, bytes int }

func newSample(files int) *sample { return &sample{sampledRows / files, sampledBytes / files} }

// takes counts a row, and reports whether there is room for another.
func (s *sample) takes(row string) bool {
	s.rows, s.bytes = s.rows-1, s.bytes-len(row)
	return s.rows > 0 && s.bytes > 0
}

// listTableFiles returns the files that are not empty, and the columns that their folders give.
func listTableFiles(d *Driver, paths []In) (files []store.Entry, folders folderColumns, _ error) {
	for _, path := range paths {
		found, err := d.task().ListInput(wire.Path(path))
		if err != nil {
			return nil, folders, err
		}
		for _, file := range found {
			if file.Size > 0 {
				files = append(files, file)
				folders.add(path, file.Path)
			}
		}
	}
	return files, folders, nil
}

func survey(d *Driver, options TableInput, paths []In) (layout tableLayout, err error) {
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
		layout.Columns, err = surveyParquet(d, files)
	case layout.Format == SequenceFormat:
		layout.Columns, err = surveySequenceFiles(d, files)
	case layout.Format == JSONLinesFormat:
		layout.Columns, err = surveyJSON(d, options.Encoding, toSample(files))
	default:
		layout.Columns, err = surveyCSV(d, dialect, paths, toSample(files))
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

var formatsByExtension = map[string]TableFormat{
	".csv": CSVFormat, ".tsv": TSVFormat, ".tab": TSVFormat, ".jsonl": JSONLinesFormat, ".ndjson": JSONLinesFormat, ".json": JSONLinesFormat,
	".parquet": ParquetFormat, ".parq": ParquetFormat, ".pq": ParquetFormat, ".seq": SequenceFormat,
}

// formatOf goes by the extensions. If none is known, as in Hive's folders, a file is Parquet or a SequenceFile if it starts as such, and otherwise CSV.
func formatOf(d *Driver, files []store.Entry) (format TableFormat, err error) {
	var first wire.Path
	for _, file := range files {
		switch own := formatsByExtension[records.ContentExtension(file.Path)]; {
		case own == "" || own == format:
		case format == "":
			format, first = own, file.Path
		default:
			return "", BadInput("the files of a table have one format, but %s is %s and %s is %s: give only one kind, or name the format with --from", first, format, file.Path, own)
		}
	}
	if format != "" || files == nil {
		return cmp.Or(format, CSVFormat), nil
	}
	var head []byte
	err = d.task().ReadFile(files[0].Path, func(file *io.SectionReader) error {
		content, err := records.Decompressed(file, files[0].Path)
		if err == nil {
			head, _ = io.ReadAll(io.LimitReader(content, 16)) // a fault is left to the reader, which explains it
		}
		return err
	})
	switch {
	case bytes.HasPrefix(head, []byte("PAR1\x15")):
		return ParquetFormat, err
	case sequence.HasMark(head):
		return SequenceFormat, err
	case looksLikeJSON.Match(head):
		return "", BadInput("%s looks like JSON, and has no extension that says so: name its format, as with --from jsonl", files[0].Path)
	}
	return CSVFormat, err
}

var looksLikeJSON = regexp.MustCompile(`^\x{feff}?[\s\[]*\{\s*"`)

func (options TableInput) dialect(format TableFormat) (Dialect, error) {
	switch flags := options.TableFlags; {
	case format == TSVFormat:
		return flags.Dialect(Dialect{Separator: '\t'})
	case (format == ParquetFormat || format == SequenceFormat) && flags != TableFlags{}, format == JSONLinesFormat && flags != TableFlags{Encoding: flags.Encoding}:
		return Dialect{}, errors.New("-t, --header-line, --escape, --decimal and --null are for CSV and TSV, and the input is " + string(format))
	default:
		return flags.Dialect(Dialect{})
	}
}

package jobs

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"

	"mrw/jobs/internal/records"
	"mrw/jobs/internal/sequence"
	"mrw/store"
	"mrw/wire"
)

// TableFiles is what can be told of a table without reading its rows.
type TableFiles struct {
	Formats    []TableFormat // each that some file has, and at least one
	HasFolders bool          // that are columns
	Size       int64         // as the files are stored
}

// ListTable is for a job that reads some formats in a way of its own, and leaves the others to [OpenTable].
func ListTable(d *Driver, paths ...In) (TableFiles, error) {
	return Once(d, func() (table TableFiles, err error) {
		files, folders, err := listTableFiles(d, paths)
		if err != nil {
			return table, err
		}
		for _, file := range files {
			if format := formatsByExtension[records.ContentExtension(file.Path)]; format != "" && !slices.Contains(table.Formats, format) {
				table.Formats = append(table.Formats, format)
			}
		}
		if table.Size, table.HasFolders = store.TotalSize(files), folders.names != nil; table.Formats == nil {
			format, _ := formatOf(d, files) // a fault is left to the reader, which explains it
			table.Formats = []TableFormat{cmp.Or(format, CSVFormat)}
		}
		return table, nil
	})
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
	case sequence.HasMagic(head):
		return SequenceFormat, err
	case looksLikeJSON.Match(head):
		return "", BadInput("%s looks like JSON, and has no extension that says so: name its format, as with --from jsonl", files[0].Path)
	}
	return CSVFormat, err
}

var looksLikeJSON = regexp.MustCompile(`^\x{feff}?[\s\[]*\{\s*"`)

package jobs

import (
	"slices"
	"strings"

	"mrw/jobs/internal/hive"
	"mrw/jobs/schema"
	"mrw/wire"
)

// A folder such as day=2026-01-05 gives a column to the rows below it. If a file has that column too, there are two rules:
//
//   - A [Table] takes the file's. The driver has seen the files' columns, so it knows by which columns folders can be skipped.
//   - A struct takes the folder's, as in Spark, because folders are skipped before any file has been seen. But the folders that
//     the input's path itself names may have nothing to do with the table, so they give only the columns that the file lacks.

// foldersOf returns the folders of a file, and how many of them, from the top, one of the inputs' paths names.
func foldersOf(file wire.Path, inputs ...In) (folders []string, named int) {
	folders = strings.Split(file.Dir().Name(), "/")
	for _, input := range inputs {
		given, same := strings.Split(wire.Path(input).Name(), "/"), 0
		for same < min(len(given), len(folders)) && given[same] == folders[same] {
			same++
		}
		named = max(named, same)
	}
	return folders, named
}

// fromFolders returns the value that the last of the folders with the column's name gives.
func (c *scanColumn) fromFolders(folders []string) (value schema.Value, found bool, err error) {
	for _, folder := range slices.Backward(folders) {
		partition, ok := hive.Parse(folder)
		isOwn, takesEmpty := partition.Column == c.Name, c.Type.Kind == schema.String && !partition.IsNull
		if c.field != nil {
			isOwn, takesEmpty = c.field.Matches(partition.Column), c.field.TakesEmptyText()
		}
		if !ok || !isOwn {
			continue
		} else if partition.Value != "" || takesEmpty {
			value, err = c.parse(partition.Value)
		}
		if err != nil {
			err = BadInput("in the name of its folder, %v", err)
		}
		return value, true, err
	}
	return value, false, nil
}

// skipsFolder reports whether the folders above a file rule out all of its rows.
func (s *tableScan) skipsFolder(file wire.Path) bool {
	folders, named := foldersOf(file, s.paths...)
	ranges := make([]schema.Range, len(s.columns))
	for i, column := range s.columns {
		if !column.inFolder && column.field == nil {
			continue
		} else if value, found, err := column.fromFolders(folders[named:]); found && err == nil {
			ranges[i] = schema.RangeOf(value)
		}
	}
	return !s.filter.MayKeep(ranges)
}

// placement says where one file has the columns of a scan.
type placement struct {
	from      []int      // each column's index among the file's, or -1 if a folder gives it
	constants schema.Row // the values that folders give
}

// place finds each column of the scan among the names that a file has, or among its folders.
func (s *tableScan) place(file wire.Path, names []string) (p placement, err error) {
	p = placement{make([]int, len(s.columns)), make(schema.Row, len(s.columns))}
	for i := range s.columns {
		find := s.placeColumn
		if s.columns[i].field != nil {
			find = s.placeField
		}
		if p.from[i], p.constants[i], err = find(&s.columns[i], file, names); err != nil {
			return p, err
		}
	}
	for i, name := range names {
		if s.isWhole && !slices.Contains(p.from, i) {
			return p, BadInput("this file has the column %q, and the first file does not: name the columns that you want", name)
		}
	}
	return p, nil
}

// placeColumn returns the index of a [Table]'s column among a file's, or else -1 and the value that a folder gives.
func (s *tableScan) placeColumn(column *scanColumn, file wire.Path, names []string) (int, schema.Value, error) {
	i, missing := Row{Header: names, source: &s.dialect}.Column(column.Name)
	if missing == nil && column.inFolder {
		return i, schema.Value{}, BadInput("this file has the column %q, which in the first file only a folder gives", column.Name)
	} else if missing == nil {
		return i, schema.Value{}, nil
	}
	folders, _ := foldersOf(file)
	value, found, err := column.fromFolders(folders)
	if err == nil && (!found || slices.Contains(names, column.Name)) { // or the file has it twice
		err = missing
	}
	return -1, value, err
}

// placeField is placeColumn for the field of a struct.
func (s *tableScan) placeField(column *scanColumn, file wire.Path, names []string) (int, schema.Value, error) {
	folders, named := foldersOf(file, s.paths...)
	value, found, err := column.fromFolders(folders[named:])
	if found {
		return -1, value, err
	}
	if i, err := column.field.Find(names); err != nil {
		return i, value, BadInput("%v", err)
	} else if i >= 0 {
		return i, value, nil
	}
	if value, found, err = column.fromFolders(folders[:named]); !found {
		var advice string
		if s.format.IsDelimited() {
			advice = Row{Header: names, source: &s.dialect}.advice()
		}
		err = BadInput("%v%s", column.field.Missing(names), advice)
	}
	return -1, value, err
}

// folderColumns gathers the columns that the folders of a table give.
type folderColumns struct {
	names   []string
	guesses map[string]*schema.Guess
}

// add starts at the last folder that the input's path names in full, since those above it are not the table's.
func (f *folderColumns) add(input In, file wire.Path) {
	folders, named := foldersOf(file, input)
	for _, folder := range folders[max(named-1, 0):] {
		partition, ok := hive.Parse(folder)
		if !ok {
			continue
		} else if f.guesses == nil {
			f.guesses = map[string]*schema.Guess{}
		}
		if f.guesses[partition.Column] == nil {
			f.names, f.guesses[partition.Column] = append(f.names, partition.Column), new(schema.Guess)
		}
		if partition.Value != "" {
			f.guesses[partition.Column].Add(partition.Value)
		}
	}
}

package store

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mrw/wire"
)

// Merge describes an output that is to join a table: a folder of partitions. The table's other partitions stay as they are.
type Merge struct {
	Replace bool     // the partitions that exist; otherwise none may
	Columns []string // as in [wire.Plan], or nil while they are not known
	Folders []string // of the partitions, within the table, in order
	File    string   // the name of one of its files of data, once that is known
	Inputs  []string // the folders within the table that hold the job's input
}

// With returns the merge of these files.
func (m Merge) With(files []wire.NamedPart) Merge {
	m.Folders = nil
	for _, file := range files {
		if folder := file.Folder(); folder != "" {
			m.Folders, m.File = append(m.Folders, folder), path.Base(file.Name)
		}
	}
	slices.Sort(m.Folders)
	if m.Folders = slices.Compact(m.Folders); m.Columns == nil && m.Folders != nil {
		for name := range strings.SplitSeq(m.Folders[0], "/") {
			m.Columns = append(m.Columns, columnOf(name))
		}
	}
	return m
}

func (m Merge) option() string {
	if m.Replace {
		return "--replace-partitions"
	}
	return "--add-partitions"
}

// CheckMerge fails unless the merge can be made now. It returns the folders that it would replace.
// It lists only the folders on the way to the merge's own, and one other partition to learn the table's columns.
func (o Output) CheckMerge(ctx context.Context, m Merge) (replaced []string, err error) {
	entry, err := o.Store.Stat(ctx, o.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, o.checkParents(ctx)
	} else if err != nil {
		return nil, err
	}
	c := mergeCheck{Output: o, Merge: m, wanted: map[string]string{}}
	if reason, err := o.whyNotOwnFolder(ctx, entry); err != nil {
		return nil, err
	} else if reason != "" {
		return nil, c.notATable(reason)
	}
	for _, folder := range m.Folders {
		for ; folder != "."; folder = path.Dir(folder) {
			c.wanted[unescaped(folder)] = folder
		}
	}
	for level := []mergeFolder{{isSample: true}}; level != nil; level, c.next = c.next, nil {
		if err := inParallelRequests(ctx, level, c.visit); err != nil {
			return nil, err
		}
	}
	slices.Sort(c.replaced)
	for _, input := range m.Inputs {
		if _, found := slices.BinarySearch(c.replaced, input); found {
			return nil, wire.Errorf(wire.ErrInvalid, "%s would delete the input in %s: choose another output", m.option(), o.Path.Join(input))
		}
	}
	return c.replaced, nil
}

// unescaped is the same for all the ways in which programs escape a folder's name.
func unescaped(folder string) string {
	names := strings.Split(folder, "/")
	for i, name := range names {
		if column, isNull := strings.CutSuffix(name, "=NULL"); isNull { // as DuckDB has written
			names[i] = column + "=\x00"
		} else if plain, err := url.PathUnescape(strings.Replace(name, "=__HIVE_DEFAULT_PARTITION__", "=\x00", 1)); err == nil {
			names[i] = plain
		}
	}
	return strings.Join(names, "\x00/")
}

type mergeCheck struct {
	Output
	Merge
	wanted map[string]string // the merge's folders and those above them, by their unescaped paths

	mu       sync.Mutex
	next     []mergeFolder
	replaced []string
}

// mergeFolder is a folder of the table that is to be looked at.
type mergeFolder struct {
	within             string
	depth              int
	isWanted, isSample bool
}

func (c *mergeCheck) notATable(reason string) error {
	return wire.Errorf(wire.ErrExists, "%s needs a folder of partitions, and %s %s", c.option(), c.Path, reason)
}

func (c *mergeCheck) visit(ctx context.Context, folder mergeFolder) error {
	entries, err := c.Store.List(ctx, c.Path.Join(folder.within))
	if err != nil {
		return ignoreAbsence(err) // another job is replacing it
	} else if folder.depth > 0 && folder.depth == len(c.Columns) {
		return c.visitPartition(folder, entries)
	}
	var next []mergeFolder
	for _, entry := range entries {
		name, within := entry.Path.Base(), Within(c.Path, entry.Path)
		own, isWanted := c.wanted[unescaped(within)]
		switch {
		case folder.depth == 0 && isPublishingMarker(name):
			err = c.checkOtherJob(ctx, entry.Path, c.Folders)
		case entry.Skipped() || folder.depth == 0 && entry.Kind == File && !strings.HasPrefix(name, "part-") && jobFile.MatchString(name):
		case entry.Kind != Folder || columnOf(name) == "":
			err = c.notATable("holds " + within)
		case c.Columns == nil:
		case unescaped(columnOf(name)) != unescaped(c.Columns[folder.depth]):
			err = c.otherColumns(within)
		case isWanted && !entry.isPartitionFolder():
			err = c.notATable("holds the link " + within)
		case isWanted && own != within:
			err = wire.Errorf(wire.ErrExists, "%s is the partition that the job would write as %s: rename it to that", entry.Path, own)
		case isWanted || folder.isSample:
			next = append(next, mergeFolder{within, folder.depth + 1, isWanted, folder.isSample})
			folder.isSample = false
		}
		if err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.next = append(c.next, next...)
	return nil
}

func (c *mergeCheck) otherColumns(within string) error {
	return wire.Errorf(wire.ErrExists, "%s is partitioned by other columns than %s: it holds %s", c.Path, strings.Join(c.Columns, ", "), within)
}

// otherEnginesFile matches the data of DuckDB, Hive and pyarrow, and the markers of Databricks.
var otherEnginesFile = regexp.MustCompile(`^((data_[0-9a-f-]+|[0-9]{6}_[0-9]+(_copy_[0-9]+)?|[0-9a-f]{32}-[0-9]+)(\.[a-z0-9]+){0,2}|_(started|committed)_.*)$`)

// formatIn returns the extension in a file's name that is a format's of tables, or "".
func formatIn(name string) string { return tableExtension.FindString(name) }

var tableExtension = regexp.MustCompile(`\.(csv|tsv|json|parquet)`)

func (c *mergeCheck) visitPartition(folder mergeFolder, entries []Entry) error {
	for _, entry := range entries {
		switch name := entry.Path.Base(); {
		case entry.Kind == Folder && columnOf(name) != "":
			return c.otherColumns(Within(c.Path, entry.Path))
		case !entry.Skipped() && formatIn(name) != "" && formatIn(c.File) != "" && formatIn(name) != formatIn(c.File):
			return wire.Errorf(wire.ErrExists, "%s holds %s, and the job writes files such as %s: a table has one format", c.Path, Within(c.Path, entry.Path), c.File)
		case !folder.isWanted || !c.Replace:
		case entry.Kind != File || name != SuccessMarker && !jobFile.MatchString(name) && !otherEnginesFile.MatchString(name):
			return wire.Errorf(wire.ErrExists, "%s replaces only what a job has written, and %s holds %s", c.option(), entry.Path.Dir(), name)
		}
	}
	if !folder.isWanted {
		return nil
	} else if !c.Replace {
		return wire.Errorf(wire.ErrExists, "the partition %s already exists: --replace-partitions would replace it", c.Path.Join(folder.within))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replaced = append(c.replaced, folder.within)
	return nil
}

// FoldersOfInput returns the folders within the output that hold any of the files, or the links to them.
func (o Output) FoldersOfInput(ctx context.Context, files []Entry) ([]string, error) {
	output, err := o.Store.Resolve(ctx, o.Path)
	if err != nil {
		return nil, ignoreAbsence(err)
	}
	folders := map[string]bool{}
	for _, file := range files {
		resolved, err := file.resolve(ctx, o.Store)
		if err != nil {
			return nil, err
		}
		if output.Holds(resolved) {
			folders[Within(output, resolved.Dir())] = true
		}
		if o.Path.Holds(file.Path) {
			folders[Within(o.Path, file.Path.Dir())] = true
		}
	}
	return slices.Sorted(maps.Keys(folders)), nil
}

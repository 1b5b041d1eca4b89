package jobs

import (
	"fmt"
	"sort"

	"github.com/kballard/go-shellquote"

	"mrw/jobs/engine"
	"mrw/jobs/internal/parquet"
	"mrw/jobs/internal/records"
	"mrw/jobs/schema"
	"mrw/wire"
)

const (
	skippedRowGroups = "parquet.skipped_row_groups"
	// rowsPerWindow is how many of a row group's first rows stand for it in a sample of keys.
	rowsPerWindow = 1024
)

func openParquet(in records.Input) (*parquet.File, error) {
	if records.IsCompressed(in.File) {
		return nil, BadInput("the Parquet file is compressed as a whole, so its columns cannot be found: decompress it first")
	}
	return parquet.Open(in.Data, in.FileSize, in.Heap)
}

// parquetInput gives a piece the row groups that start in it.
func (s *tableScan) parquetInput(paths []In) Input[schema.Row] {
	return Input[schema.Row]{description: "parquet", source: columnarFilesAt(paths), reader: func(t *engine.Task, visit func(schema.Row) error) engine.ReadPiece {
		p := &parquetScan{tableScan: s, task: t, visit: visit, slab: rowSlab{reuses: s.reusesRows}}
		return func(in records.Input) error {
			if p.path != in.File {
				if err := p.open(in); err != nil {
					return err
				}
			}
			p.file.Data = in.Data
			groups := p.file.RowGroups
			first := sort.Search(len(groups), func(i int) bool { return groups[i].Offset >= in.Offset })
			end := sort.Search(len(groups), func(i int) bool { return groups[i].Offset >= in.Offset+in.Length })
			if in.Sampling { // which also takes the row group that it starts within, once
				first = max(first-1, p.sampled)
				p.sampled = max(end, p.sampled)
			}
			for i := first; i < end; i++ {
				if err := p.readGroup(&groups[i], in.Sampling); err != nil {
					return err
				}
			}
			return nil
		}
	}}
}

// parquetScan is one task's reading of Parquet files.
type parquetScan struct {
	*tableScan
	task  *engine.Task
	visit func(schema.Row) error
	slab  rowSlab

	// Of the file that is open:
	path wire.Path
	file *parquet.File
	placement
	reader     *parquet.Reader
	inFolders  []int // indexes of the scan's columns
	converters []columnConverter
	sampled    int // the row groups before this index have been sampled
}

type columnConverter struct {
	index   int
	convert parquet.Converter
}

func (p *parquetScan) open(in records.Input) (err error) {
	p.path, p.reader, p.inFolders, p.converters, p.sampled = in.File, nil, nil, nil, 0
	if p.file, err = openParquet(in); err != nil || p.file.RowGroups == nil { // with no rows, it may have any columns
		return err
	}
	var names []string
	for _, column := range p.file.Columns {
		names = append(names, column.Name)
	}
	if p.placement, err = p.place(in.File, names); err != nil {
		return err
	} else if p.reader, err = p.file.NewReader(p.from); err != nil {
		return err
	}
	for i, from := range p.from {
		if from < 0 {
			p.inFolders = append(p.inFolders, i)
		} else if t, err := p.columns[i].namedAs(p.file.Columns[from].Type); err != nil {
			return BadInput("%v", err)
		} else if convert := p.columns[i].converterFor(&p.file.Columns[from], t, p.isWhole); convert != nil {
			p.converters = append(p.converters, columnConverter{i, convert})
		}
	}
	return nil
}

// mayKeep is false if the statistics of a row group rule out all of its rows.
func (p *parquetScan) mayKeep(group *parquet.RowGroup) (_ bool, err error) {
	if p.filter == nil {
		return true, nil
	}
	ranges := make([]schema.Range, len(p.columns))
	for i, from := range p.from {
		if from < 0 {
			ranges[i] = schema.RangeOf(p.constants[i])
		} else if ranges[i], err = p.file.Range(group, from, p.columns[i].Type); err != nil {
			return false, err
		}
	}
	return p.filter.MayKeep(ranges), nil
}

func (p *parquetScan) readGroup(group *parquet.RowGroup, isSample bool) error {
	t := p.task
	if err := t.StartRowGroup(group.Offset); err != nil {
		return err
	} else if may, err := p.mayKeep(group); err != nil {
		return err
	} else if !may {
		t.Count(skippedRowGroups, 1)
		return nil
	}
	number := group.FirstRow
	if isSample {
		return p.reader.Sample(group, rowsPerWindow, func(row schema.Row) error {
			number++
			t.StartRow(number)
			copy(p.slab.next(len(row)), row)
			return p.pass(p.slab.next(len(row)))
		})
	}
	err := p.reader.Start(group)
	for n := 1; n > 0 && err == nil; {
		t.Offset = engine.NoOffset
		t.AdvanceTo(group.Offset + int64(float64(group.End-group.Offset)*float64(number-group.FirstRow)/float64(group.Rows)))
		n, err = p.reader.Next()
		for i := 0; i < n && err == nil; i++ {
			number++
			t.StartRow(number)
			row := p.slab.next(len(p.columns))
			if err = p.reader.Row(i, row); err == nil {
				err = p.pass(row)
			}
		}
	}
	return err
}

// pass completes the slab's next row, and gives it to the mapper if the filter keeps it.
func (p *parquetScan) pass(row schema.Row) error {
	for _, i := range p.inFolders {
		row[i] = p.constants[i]
	}
	for _, c := range p.converters {
		var misfit *parquet.Misfit
		if row[c.index], misfit = c.convert(row[c.index]); misfit != nil {
			return p.task.Reject(misfit.Text, p.columns[c.index].parquetMisfit(misfit))
		}
	}
	if kept, err := p.keeps(row); err != nil {
		return p.task.Reject(p.rowText(row), err)
	} else if !kept {
		return nil
	}
	return p.visit(p.slab.take(p.width))
}

func (c *scanColumn) parquetMisfit(misfit *parquet.Misfit) error {
	if !misfit.HasNanoseconds || c.Type.Kind != schema.Timestamp || c.field != nil {
		return c.misfit(misfit.Text)
	}
	finer := "timestamp_ns"
	if c.Type.IsUTC {
		finer = "timestamptz_ns"
	}
	return fmt.Errorf("%s is %q, which is finer than its type, %v: keep it with --column-type %s", c.Name, misfit.Text, c.Type, shellquote.Join(c.Name+"="+finer))
}

// converterFor returns nil if a file's column needs no conversion. A type that nobody has chosen must change no value,
// nor turn a number or a date into text, which has another order.
func (c *scanColumn) converterFor(stored *parquet.Column, to schema.Type, isWhole bool) parquet.Converter {
	convert, from := stored.Converter(to, isWhole), stored.Type
	if convert == nil || c.isDeclared || c.field != nil || from.Kind == to.Kind && to.Kind != schema.Float {
		return convert
	}
	toOwn := stored.Converter(from, isWhole)
	return func(v schema.Value) (_ schema.Value, misfit *parquet.Misfit) {
		if toOwn != nil {
			if v, misfit = toOwn(v); misfit != nil {
				return v, misfit
			}
		}
		converted, err := to.ConvertLosslessly(v, &from)
		if err != nil || to.Kind == schema.String && !v.IsNull() {
			return v, &parquet.Misfit{Text: from.Format(v)}
		}
		return converted, nil
	}
}

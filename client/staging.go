package client

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"mrw/internal/wait"
	"mrw/store"
	"mrw/wire"
)

// stage uploads the inputs that are on this machine alone, and points the job at
// the copies. An output on this machine becomes a delivery.
func (c *Client) stage(ctx context.Context, p *Prepared) error {
	s, job := c.Files.store, &p.job
	var inputs []wire.Path
	for _, arg := range p.Paths {
		switch {
		case !arg.IsPlain:
		case !arg.IsOutput:
			inputs = append(inputs, arg.Path)
			job.Args[arg.index].Text = string(wire.Staged(job.ID, arg.Path))
		default:
			job.Delivery = &wire.Delivery{Path: arg.Path, Overwrite: job.Options.Overwrite}
			p.delivery = &delivery{Delivery: *job.Delivery}
			job.Output = wire.Staging(job.ID).Join(wire.StagedOutput)
			job.Args[arg.index].Text = string(job.Output)
		}
	}
	files, err := store.InputFiles(ctx, s, inputs)
	if err != nil {
		return err
	}
	if err := p.checkOutput(ctx, s, files); err != nil {
		return err
	}

	upload := &store.Copy{Store: s}
	for _, input := range inputs {
		found, _ := store.Find(ctx, s, input) // InputFiles has just found them
		for _, entry := range found {
			if entry.Kind == store.Folder {
				upload.Add(entry, wire.Staged(job.ID, entry.Path)) // it may be empty
			}
		}
	}
	for _, file := range files {
		upload.Add(file, wire.Staged(job.ID, file.Path))
	}
	if len(files) > 0 {
		if err := c.awaitWorker(ctx); err != nil {
			return err
		}
	}
	if err := c.Files.runCopy(ctx, OpUpload, upload); err != nil {
		return err
	}
	return c.stageTable(ctx, p)
}

// stageTable uploads the first file of a Parquet table on this machine, so that new partitions get the table's types.
func (c *Client) stageTable(ctx context.Context, p *Prepared) error {
	if p.delivery == nil || p.delivery.merge == nil {
		return nil
	}
	table := store.Output{Store: c.Files.store, Path: p.delivery.Path}
	file, err := table.FirstPartitionFile(ctx)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !strings.HasSuffix(file.Path.Base(), ".parquet") {
		return nil
	} else if err != nil {
		return err
	}
	if err := c.awaitWorker(ctx); err != nil {
		return err
	}
	upload := &store.Copy{Store: table.Store}
	upload.Add(file, p.job.Scratch.Join(wire.StagedTable).Join(store.Within(table.Path, file.Path)))
	if err := c.Files.runCopy(ctx, OpUpload, upload); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, wire.ErrChanged) {
		return err
	}
	return nil // another job is replacing that partition
}

// checkOutput refuses, before anything is uploaded, an output that the driver
// cannot judge: one that is on this machine, or that may hold files that are.
func (p *Prepared) checkOutput(ctx context.Context, s store.Store, uploaded []store.Entry) error {
	job := &p.job
	output := store.Output{Store: s, Path: job.Output}
	if job.Delivery != nil {
		output.Path = job.Delivery.Path
	} else if len(uploaded) == 0 || job.Output == "" {
		return nil
	}
	if job.Options.MergesPartitions() {
		return p.checkMerge(ctx, output, uploaded)
	}
	occupied, err := output.Check(ctx, job.Options.Overwrite)
	if err != nil || !occupied {
		return err
	}
	var inputs []wire.Path
	for _, arg := range p.Paths {
		if !arg.IsOutput {
			inputs = append(inputs, arg.Path)
		}
	}
	return output.CheckHoldsNoInput(ctx, inputs, uploaded)
}

// checkMerge also notes which of the output's folders hold input, for whoever learns which the job writes.
func (p *Prepared) checkMerge(ctx context.Context, output store.Output, inputs []store.Entry) error {
	m := merge{Replace: p.job.Options.ReplacePartitions}
	_, err := output.CheckMerge(ctx, store.Merge{Replace: m.Replace})
	if err == nil && m.Replace {
		for _, arg := range p.Paths {
			if !arg.IsOutput && !arg.IsPlain && arg.Path.Scheme() == wire.SchemeFile {
				shared, _ := store.InputFiles(ctx, output.Store, []wire.Path{arg.Path}) // which only the workers may have
				inputs = slices.Concat(inputs, shared)
			}
		}
		m.Inputs, err = output.FoldersOfInput(ctx, inputs)
	}
	if p.delivery != nil {
		p.delivery.merge = &m
	} else {
		p.job.InputFolders = m.Inputs
	}
	return err
}

// awaitWorker waits, as a job would, until there is somewhere to upload to.
func (c *Client) awaitWorker(ctx context.Context) error {
	noted := false
	return wait.Poll(ctx, pollInterval, func() (bool, error) {
		workers, err := c.Workers(ctx)
		if err != nil || slices.ContainsFunc(workers, func(w wire.WorkerStatus) bool { return w.State == wire.Alive }) {
			return true, err
		}
		if !noted {
			noted = true
			c.notef("upload: waiting for a worker to join")
		}
		return false, nil
	})
}

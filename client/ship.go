package client

import (
	"context"
	"os"
	"slices"

	"mrw/internal/executable"
	"mrw/jobs/engine"
	"mrw/store"
	"mrw/wire"
)

// ship finds a binary of the job for as many workers as it can, and uploads those that the cluster lacks.
func (c *Client) ship(ctx context.Context, p *Prepared) error {
	files, err := executable.ByPlatform(p.request.Binaries)
	if err != nil {
		return usagef("--binary: %v", err)
	}
	// Only the command line offers its executable for a compiled-in job, which workers can run without it.
	offersSelf := !p.compiledIn || c.config.IsCommandLine && servedJobs.Load() != nil
	if offersSelf && files[wire.ThisPlatform] == "" {
		if files[wire.ThisPlatform], err = os.Executable(); err != nil {
			return err
		}
	}
	program := &wire.Program{Binaries: map[wire.Platform]wire.Binary{}}
	p.job.Program = program
	if p.compiledIn {
		program.Version = wire.Version
	} else if err := c.awaitWorker(ctx); err != nil {
		return err
	}
	workers, err := c.Workers(ctx)
	if err != nil {
		return err
	}
	workers = slices.DeleteFunc(workers, func(w wire.WorkerStatus) bool { return w.State != wire.Alive && w.State != wire.Benched })

	upload := &store.Copy{Store: c.Files.store, Options: store.Options{Replace: true}}
	for platform, name := range files {
		if !p.compiledIn && platform != wire.ThisPlatform && !engine.CanCheckVariablesOn(platform) {
			c.noteUnchecked(platform)
		}
		binary := wire.Binary{Shipped: !p.compiledIn}    // any worker that joins later needs a user's job too
		if p.compiledIn && isBuildOfAll(name, workers) { // so it need not be hashed
			binary.ID = workers[0].Binary
		} else if binary.ID, err = executable.Identify(name); err != nil {
			return err
		}
		if slices.ContainsFunc(workers, func(w wire.WorkerStatus) bool { return w.Platform == platform && w.Binary != binary.ID }) {
			binary.Shipped = true
		}
		program.Binaries[platform] = binary
		if binary.Shipped {
			local, err := ParsePath(name)
			if err != nil {
				return err
			}
			if err := upload.AddUnlessStored(ctx, local, binary.ID.Path()); err != nil {
				return err
			}
		}
	}
	c.noteUnusable(program, workers)
	return c.Files.runCopy(ctx, OpUpload, upload)
}

// isBuildOfAll reports whether every worker runs the same build as the executable.
func isBuildOfAll(program string, workers []wire.WorkerStatus) bool {
	stamp := executable.StampOf(program)
	differs := func(w wire.WorkerStatus) bool { return w.Stamp != stamp || w.Binary != workers[0].Binary }
	return stamp != "" && len(workers) > 0 && !slices.ContainsFunc(workers, differs)
}

func (c *Client) noteUnusable(program *wire.Program, workers []wire.WorkerStatus) {
	noted := map[wire.Platform]bool{}
	for _, w := range workers {
		if _, ok := program.On(w.Build); ok || noted[w.Platform] {
			continue
		}
		noted[w.Platform] = true
		if program.Version != "" && !c.config.IsCommandLine {
			c.notef("note: workers on %s run mrw %s, and this job needs %s: add a build of that version to Request.Binaries", w.Platform, w.Version, program.Version)
		} else {
			c.notef("note: workers on %s cannot run this job without a binary of it: %s", w.Platform, w.Platform.HowToBuild())
		}
	}
}

func (c *Client) noteUnchecked(platform wire.Platform) {
	c.notef("note: mrw cannot read the closures of this build for %s, so it will not notice if the driver computes something else in each task", platform)
}

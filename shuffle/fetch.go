package shuffle

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"mrw/wire"
	"mrw/wire/transport"
)

// Directory is a reducer's view of the master.
type Directory interface {
	// Await returns the entries of the list of finished maps from cursor on,
	// once there are any.
	Await(ctx context.Context, cursor int) ([]wire.MapOutput, error)
	// GiveUp asks for new copies of outputs that cannot be had. The reason
	// matches [wire.ErrUnavailable] if their worker could not be reached.
	GiveUp(ctx context.Context, sources []wire.AttemptID, reason error) error
}

// FetchConfig says what a reducer needs and where to get it.
type FetchConfig struct {
	Partition   int
	Keys        wire.Range // of the partition
	Maps        int        // as they were planned
	Directory   Directory
	Peers       *transport.Peers
	Compression wire.Compression
	Self        wire.WorkerID                       // outputs on this worker are read from disk
	PathOf      func(wire.AttemptID) string         // of an output on this worker
	Progress    func(fraction float64, bytes int64) // is told how much has been fetched so far
}

// Input is one partition of every map's output.
type Input struct {
	Digest       wire.Digest
	Bytes        int64
	NetworkBytes int64

	space    *Workspace
	segments []segment // in input order
}

// Groups merges the input.
func (in *Input) Groups() (*Groups, error) {
	merged, err := in.space.merge(slices.Clone(in.segments), in.space.Memory)
	if err != nil {
		return nil, err
	}
	return newGroups(merged, in.Bytes), nil
}

const (
	parallelHosts = 4   // enough to fill a link while one host seeks
	maxBatch      = 512 // maps in one request
)

// fetcher decides what to fetch next. Only the goroutine of Fetch touches it.
type fetcher struct {
	FetchConfig
	input   *Input
	wanted  int // how many outputs there are, as far as is known yet
	fetched int
	planned []source
	added   map[wire.TaskID]*source // for subtasks
	hosts   map[wire.WorkerID]*host
	ready   []*host // with a queue and no batch under way, in turn
	active  int
}

// source is a map or a subtask of one.
type source struct {
	newest  *wire.MapOutput // nil unless it has an output
	fetched copied
}

func (f *fetcher) sourceOf(output *wire.MapOutput) *source {
	task := output.Attempt.Task
	if task.Subtask == 0 {
		return &f.planned[task.Index]
	} else if f.added[task] == nil {
		f.added[task] = new(source)
	}
	return f.added[task]
}

func (s *source) isFetched() bool { return s.fetched.output != nil }

// inInputOrder returns the segments, once all have been fetched.
func (f *fetcher) inInputOrder() []segment {
	sources := slices.Collect(maps.Values(f.added))
	for i := range f.planned {
		sources = append(sources, &f.planned[i])
	}
	slices.SortFunc(sources, func(a, b *source) int {
		x, y := a.fetched.output, b.fetched.output
		return cmp.Or(cmp.Compare(x.Attempt.Task.Index, y.Attempt.Task.Index), cmp.Compare(x.Start, y.Start))
	})
	segments := make([]segment, len(sources))
	for i, each := range sources {
		segments[i] = each.fetched.segment
	}
	return segments
}

type host struct {
	queue  []*wire.MapOutput
	ready  bool
	cancel context.CancelFunc // of the batch under way, if there is one
}

// Fetch gathers a partition from every map, each as soon as it has finished. Half
// of the workspace's memory is kept for the merge.
func Fetch(ctx context.Context, space *Workspace, config FetchConfig) (*Input, error) {
	var goroutines sync.WaitGroup
	defer goroutines.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	f := &fetcher{
		FetchConfig: config,
		input:       &Input{space: space},
		wanted:      config.Maps,
		planned:     make([]source, config.Maps),
		added:       map[wire.TaskID]*source{},
		hosts:       map[wire.WorkerID]*host{},
	}
	copier := &copier{FetchConfig: config, space: space, room: space.Memory.Take(len(space.Memory) / 2)}
	news, batches := make(chan []wire.MapOutput), make(chan *batch, parallelHosts)
	goroutines.Go(func() { stop(watch(ctx, config.Directory, news)) })

	for f.fetched < f.wanted {
		for f.active < parallelHosts && len(f.ready) > 0 {
			if batchCtx, b := f.nextBatch(ctx); b != nil {
				goroutines.Go(func() {
					copier.copy(batchCtx, b)
					batches <- b
				})
			}
		}
		select {
		case outputs := <-news:
			f.learn(outputs)
		case b := <-batches:
			if err := f.settle(ctx, b); err != nil {
				return nil, err
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	f.input.segments = f.inInputOrder()
	return f.input, nil
}

func watch(ctx context.Context, directory Directory, news chan<- []wire.MapOutput) error {
	for cursor := 0; ; {
		outputs, err := directory.Await(ctx, cursor)
		if err != nil {
			return err
		}
		cursor += len(outputs)
		select {
		case news <- outputs:
		case <-ctx.Done():
			return nil
		}
	}
}

func (f *fetcher) learn(outputs []wire.MapOutput) {
	for i := range outputs {
		output := &outputs[i]
		from := f.sourceOf(output)
		f.wanted = max(f.wanted, output.Maps)
		if from.isFetched() {
			continue // if the new output differs, the master sends this reducer back
		}
		if old := from.newest; old != nil && f.hosts[old.Worker].cancel != nil {
			f.hosts[old.Worker].cancel() // that worker may be stalled
		}
		if from.newest = nil; output.Gone {
			continue
		}
		from.newest = output
		if f.hosts[output.Worker] == nil {
			f.hosts[output.Worker] = new(host)
		}
		f.enqueue(f.hosts[output.Worker], output)
	}
}

func (f *fetcher) enqueue(h *host, outputs ...*wire.MapOutput) {
	h.queue = append(h.queue, outputs...)
	if len(h.queue) > 0 && !h.ready && h.cancel == nil {
		h.ready, f.ready = true, append(f.ready, h)
	}
}

func (f *fetcher) needless(output *wire.MapOutput) bool {
	from := f.sourceOf(output)
	return from.newest != output || from.isFetched()
}

// nextBatch takes the next host's turn. It returns nil if that host has nothing
// that is still needed.
func (f *fetcher) nextBatch(ctx context.Context) (context.Context, *batch) {
	h := f.ready[0]
	h.ready, f.ready = false, f.ready[1:]
	if h.queue = slices.DeleteFunc(h.queue, f.needless); len(h.queue) == 0 {
		return nil, nil
	}
	size := min(len(h.queue), maxBatch)
	b := &batch{host: h, left: h.queue[:size:size]}
	h.queue = h.queue[size:]
	ctx, h.cancel = context.WithCancel(ctx)
	f.active++
	return ctx, b
}

func (f *fetcher) settle(ctx context.Context, b *batch) error {
	if b.fatal != nil {
		return b.fatal
	}
	for _, c := range b.copied {
		if from := f.sourceOf(c.output); !from.isFetched() {
			from.fetched = c
			f.input.Digest += c.output.Digest.MixTask(c.output.Attempt.Task)
			f.input.Bytes += c.segment.Length
			f.fetched++
		}
	}
	f.input.NetworkBytes += b.networkBytes
	f.Progress(float64(f.fetched)/float64(f.wanted), f.input.Bytes)

	b.host.cancel()
	b.host.cancel = nil
	f.active--
	f.enqueue(b.host, b.left...)
	if len(b.lost) == 0 {
		return nil
	}
	return f.Directory.GiveUp(ctx, b.lost, b.reason)
}

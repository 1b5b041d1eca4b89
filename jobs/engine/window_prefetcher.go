package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"mrw/store"
	"mrw/wire"
)

// A sample is thousands of small reads, each of which waits for a server. So its windows are loaded ahead,
// in batches. The mapper reads as it otherwise would, and what has not been loaded comes from the store.
// So a wrong guess at what it will read costs only time.
const (
	windowsPerBatch = 4 // of one file, which is opened once for them
	batchesAhead    = 24
	// A reader starts a byte before its window, and fills its buffer once more to end the last record.
	windowMargin = windowBytes + 64
	// Readers also look at the head of the file for every window: at its encoding, its header, or its first
	// compressed records. With these bounds, the batches take at most 9 MiB, and for plain text 3 MiB.
	minHeadBytes = 4 << 10
	maxHeadBytes = 256 << 10
)

// prefetchingWindows runs sample, which reads the task's split.
func (t *Task) prefetchingWindows(source Source, sample func() error) error {
	windows, p := t.Split.Pieces, t.process
	if len(windows) < 2 || windows[0].File == "" || source.Columnar {
		return sample()
	}
	prefetcher := newWindowPrefetcher(t.Context, p.Store, windows)
	defer prefetcher.close()
	p.Store = prefetcher
	defer func() { p.Store = prefetcher.Store }()
	return sample()
}

// windowPrefetcher is a store that expects the files of some windows to be opened in order.
type windowPrefetcher struct {
	store.Store
	ctx       context.Context
	cancel    context.CancelFunc
	loading   sync.WaitGroup
	batches   [][]wire.Piece
	headBytes atomic.Int64 // the most that has been read of any file's head

	mu     sync.Mutex
	opened int           // the batches before this one are of files that have been opened
	loads  map[int]*load // of the batch being read, and of those after it
}

// load is the content of a batch. Its other fields are set when done is closed.
type load struct {
	done   chan struct{}
	entry  store.Entry
	ranges []loadedRange
	err    error
}

type loadedRange struct {
	offset int64
	data   []byte
}

func (e loadedRange) end() int64 { return e.offset + int64(len(e.data)) }

// copyTo copies all of p or nothing.
func (e loadedRange) copyTo(p []byte, offset int64) bool {
	if offset < e.offset || offset+int64(len(p)) > e.end() {
		return false
	}
	copy(p, e.data[offset-e.offset:])
	return true
}

func newWindowPrefetcher(ctx context.Context, s store.Store, windows []wire.Piece) *windowPrefetcher {
	a := &windowPrefetcher{Store: s, loads: map[int]*load{}}
	a.ctx, a.cancel = context.WithCancel(ctx)
	a.headBytes.Store(minHeadBytes)
	for ofFile := range runsByFile(windows) {
		a.batches = slices.AppendSeq(a.batches, slices.Chunk(ofFile, windowsPerBatch))
	}
	return a
}

func (a *windowPrefetcher) close() {
	a.cancel()
	a.loading.Wait()
}

func (a *windowPrefetcher) isOf(batch int, file wire.Path) bool {
	return batch >= 0 && batch < len(a.batches) && a.batches[batch][0].File == file
}

// take waits for a batch. It drops the earlier ones, and starts to load those that follow.
func (a *windowPrefetcher) take(batch int) *load {
	a.mu.Lock()
	maps.DeleteFunc(a.loads, func(i int, _ *load) bool { return i < batch || i >= batch+batchesAhead })
	for i := batch; i < min(batch+batchesAhead, len(a.batches)); i++ {
		if a.loads[i] == nil {
			l := &load{done: make(chan struct{})}
			a.loads[i] = l
			a.loading.Go(func() { a.fill(l, i) })
		}
	}
	wanted := a.loads[batch]
	a.mu.Unlock()
	<-wanted.done
	return wanted
}

func (a *windowPrefetcher) fill(l *load, batch int) {
	defer close(l.done)
	first := a.batches[batch][0]
	var spans [][2]int64 // from and to, in order, and apart
	if !a.isOf(batch-1, first.File) {
		spans = append(spans, [2]int64{0, min(a.headBytes.Load(), first.FileSize)})
	}
	for _, window := range a.batches[batch] {
		from, to := max(window.Offset-1, 0), min(window.Offset+window.Length+windowMargin, window.FileSize)
		if last := len(spans) - 1; last >= 0 && from >= spans[last][0] && from <= spans[last][1] {
			spans[last][1] = max(spans[last][1], to)
		} else {
			spans = append(spans, [2]int64{from, to})
		}
	}
	l.err = store.ReadVersion(a.ctx, a.Store, entryOf(first), func(file store.Reader) error {
		l.entry = file.Entry()
		for _, span := range spans {
			data := make([]byte, span[1]-span[0])
			if n, err := file.ReadAt(data, span[0]); n < len(data) {
				return err
			}
			l.ranges = append(l.ranges, loadedRange{span[0], data})
		}
		return nil
	})
	if l.err != nil {
		l.ranges = nil
	}
}

// Open implements [store.Store].
func (a *windowPrefetcher) Open(ctx context.Context, path wire.Path) (store.Reader, error) {
	a.mu.Lock()
	first := a.opened
	for a.isOf(a.opened, path) {
		a.opened++
	}
	isExpected := a.opened > first
	a.mu.Unlock()
	if !isExpected { // a file that the mapper opens for itself
		return a.Store.Open(ctx, path)
	}
	l := a.take(first)
	if errors.Is(l.err, wire.ErrUnavailable) { // the store has already retried for long enough
		return nil, l.err
	} else if l.err != nil {
		return a.Store.Open(ctx, path)
	}
	return &prefetchedFile{prefetcher: a, entry: l.entry, head: l.ranges[0], batch: first, load: l}, nil
}

// prefetchedFile is a file whose windows are being loaded.
type prefetchedFile struct {
	prefetcher *windowPrefetcher
	entry      store.Entry

	mu    sync.Mutex
	head  loadedRange
	batch int
	load  *load        // of that batch
	file  store.Reader // nil until something is read that has not been loaded
}

func (r *prefetchedFile) Entry() store.Entry { return r.entry }

func (r *prefetchedFile) Close() error {
	if r.file == nil {
		return nil
	}
	return r.file.Close()
}

func (r *prefetchedFile) ReadAt(p []byte, offset int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.head.copyTo(p, offset) || r.copyLoaded(p, offset) {
		return len(p), nil
	} else if errors.Is(r.load.err, wire.ErrUnavailable) {
		return 0, r.load.err
	} else if err := r.open(); err != nil {
		return 0, err
	}
	n, err := r.file.ReadAt(p, offset)
	if end := offset + int64(n); offset <= r.head.end() && end > r.head.end() && end <= maxHeadBytes {
		r.head.data = append(slices.Clip(r.head.data[:offset]), p[:n]...)
		r.prefetcher.headBytes.Store(max(r.prefetcher.headBytes.Load(), end))
	}
	return n, err
}

// copyLoaded moves on to the batch in which the offset lies.
func (r *prefetchedFile) copyLoaded(p []byte, offset int64) bool {
	for a := r.prefetcher; ; r.load = a.take(r.batch) {
		for _, e := range r.load.ranges {
			if e.copyTo(p, offset) {
				return true
			}
		}
		if !a.isOf(r.batch+1, r.entry.Path) || offset < a.batches[r.batch+1][0].Offset-1 {
			return false
		}
		r.batch++
	}
}

func (r *prefetchedFile) open() (err error) {
	if r.file == nil {
		if r.file, err = r.prefetcher.Store.Open(r.prefetcher.ctx, r.entry.Path); err != nil {
			return err
		}
	}
	if versionOf(r.file.Entry()) != versionOf(r.entry) {
		return store.ErrFileChanged
	}
	return nil
}

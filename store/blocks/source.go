package blocks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/wire/transport"
)

// Source reads blocks from wherever they are.
type Source struct {
	Peers *transport.Peers
	// On a worker, Self is that worker, whose own blocks are read from the folders that Dirs returns.
	Self wire.Host
	Dirs func() []string
	// Suspect, if set, is told of a block with a replica that is damaged or gone.
	Suspect func(context.Context, wire.BlockID)

	mu       sync.Mutex
	failedAt map[wire.WorkerID]time.Time
}

// Window is a range of a block that has been checked.
type Window struct {
	id         wire.BlockID
	start, end int64
	stored     []byte
}

// TellMaster is the usual [Source.Suspect].
func TellMaster(master rpc.Caller) func(context.Context, wire.BlockID) {
	return func(ctx context.Context, id wire.BlockID) {
		_, _ = rpc.SuspectBlock.Call(ctx, master, id) // failing that, the scrub finds it
	}
}

// MaxWindow is large enough that asking for the next one costs little.
const MaxWindow = 2 << 20

// CopyTo copies what the window has from offset on, which may be nothing.
func (w *Window) CopyTo(dst []byte, id wire.BlockID, offset int64) (n int) {
	for id == w.id && offset >= w.start && offset < w.end && n < len(dst) {
		chunk, within := (offset-w.start)/chunkSize, offset%chunkSize
		data := w.stored[chunk*storedChunkSize+within:][:min(chunkSize-within, w.end-offset)]
		copied := copy(dst[n:], data)
		n, offset = n+copied, offset+int64(copied)
	}
	return n
}

// Load moves the window to a range that holds the byte at offset and, as far as
// the block is long and intact, the size bytes from there.
func (s *Source) Load(ctx context.Context, w *Window, block wire.Block, replicas []wire.Replica, offset, size int64) error {
	start := offset / chunkSize * chunkSize
	length := min((offset-start+size+chunkSize-1)/chunkSize*chunkSize, MaxWindow, block.Length-start)
	*w = Window{id: block.ID, start: start, end: start, stored: slices.Grow(w.stored[:0], int(storedSize(length)))}
	var reasons []string
	code := wire.ErrMissing
	for _, replica := range s.byPreference(replicas) {
		stored := w.stored[:storedSize(length)]
		good, err := s.read(ctx, replica, block.ID, start, stored)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			s.noteFailure(ctx, replica, block.ID, err)
			if errors.Is(err, wire.ErrUnavailable) {
				code = wire.ErrUnavailable // from elsewhere, it may be within reach
			}
			reasons = append(reasons, fmt.Sprintf("on worker %s, %v", replica.Name, err))
		}
		if good > 0 {
			w.end, w.stored = start+good, stored[:storedSize(good)]
			return nil
		}
	}
	return wire.Errorf(code, "%s", cmp.Or(strings.Join(reasons, "; "), "no live worker has it"))
}

// A worker that has failed is asked last for this long.
const failureAvoidance = time.Minute

// byPreference orders replicas by distance, with the doubtful last.
func (s *Source) byPreference(replicas []wire.Replica) []wire.Replica {
	s.mu.Lock()
	defer s.mu.Unlock()
	rank := func(r wire.Replica) int {
		switch {
		case r.Corrupt:
			return 4
		case time.Since(s.failedAt[r.Worker]) < failureAvoidance:
			return 3
		case r.Worker == s.Self.Worker:
			return 0
		case r.Rack == s.Self.Rack:
			return 1
		}
		return 2
	}
	replicas = slices.Clone(replicas)
	slices.SortStableFunc(replicas, func(a, b wire.Replica) int { return cmp.Compare(rank(a), rank(b)) })
	return replicas
}

// Spread shuffles a block's replicas, so that its readers do not all choose the
// same one, while each keeps to one and reads it in order.
func Spread(replicas []wire.Replica) {
	rand.Shuffle(len(replicas), func(i, j int) { replicas[i], replicas[j] = replicas[j], replicas[i] })
}

func (s *Source) noteFailure(ctx context.Context, replica wire.Replica, id wire.BlockID, err error) {
	s.mu.Lock()
	if s.failedAt == nil {
		s.failedAt = map[wire.WorkerID]time.Time{}
	}
	s.failedAt[replica.Worker] = time.Now()
	s.mu.Unlock()
	if s.Suspect != nil && !replica.Corrupt && !errors.Is(err, wire.ErrUnavailable) {
		s.Suspect(ctx, id)
	}
}

// read fills stored with chunks, and returns how many bytes of data come before the first bad one.
//
// If this worker's folders have no intact file, the worker itself is asked. It knows where a
// block has moved to, and which of two files counts.
func (s *Source) read(ctx context.Context, replica wire.Replica, id wire.BlockID, offset int64, stored []byte) (good int64, err error) {
	if replica.Worker == s.Self.Worker && s.Dirs != nil {
		for _, dir := range s.Dirs() {
			if sums := checksumsFrom(id, offset); readFile(pathOf(dir, id), offset, stored) == nil {
				if good, err = sums.check(stored); err == nil {
					return good, nil
				}
			}
		}
	}
	if err := s.fetch(ctx, replica, id, offset, stored); err != nil {
		return 0, err
	}
	sums := checksumsFrom(id, offset)
	return sums.check(stored)
}

func readFile(path string, offset int64, stored []byte) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return readStored(file, offset, stored)
}

// fetchTimeout is short, as there is usually another replica to turn to.
const fetchTimeout = 8 * time.Second

// fetch fills stored with chunks, from the one that starts at offset.
func (s *Source) fetch(ctx context.Context, replica wire.Replica, id wire.BlockID, offset int64, stored []byte) error {
	first := storedSize(offset)
	header := http.Header{"Range": {fmt.Sprintf("bytes=%d-%d", first, first+int64(len(stored))-1)}}
	response, err := s.Peers.Get(ctx, transport.Request{Address: replica.Address, Path: blockPath(id), Header: header, Timeout: fetchTimeout})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.ContentLength != int64(len(stored)) {
		return wire.Errorf(wire.ErrCorrupt, "the block is cut short")
	} else if _, err := io.ReadFull(response.Body, stored); err != nil {
		return fmt.Errorf("the transfer broke off: %v", err) //nolint:errorlint // the cause may be the replica's disk, so it is not merely unavailable
	}
	return nil
}

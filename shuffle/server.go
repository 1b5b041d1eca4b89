package shuffle

import (
	"bufio"
	"context"
	"net"
	"os"
	"sync"
	"time"

	"mrw/wire"
)

// Server hands the map outputs of one worker to reducers.
type Server struct {
	pathOf func(wire.AttemptID) string
	// senders lends out the buffers, which bounds the memory and the disk seeks
	// of any number of reducers. An empty place stands for one not made yet.
	senders chan *sender

	mu     sync.Mutex
	gauges map[string]*gauge // by the reducer's host
}

const maxSenders = 8

// NewServer returns a server of the files that pathOf names.
func NewServer(pathOf func(wire.AttemptID) string) *Server {
	s := &Server{pathOf: pathOf, senders: make(chan *sender, maxSenders), gauges: map[string]*gauge{}}
	for range maxSenders {
		s.senders <- nil
	}
	return s
}

// Serve is the handler of [wire.ServiceShuffle].
func (s *Server) Serve(ctx context.Context, conn net.Conn) {
	conn = wire.Impatient(conn)
	for {
		asked, err := wire.Receive[request](conn)
		if err != nil || s.answer(ctx, conn, asked) != nil {
			return // the reducer sees the break, and reports what it could not get
		}
	}
}

func (s *Server) answer(ctx context.Context, conn net.Conn, asked request) error {
	out, err := s.awaitTurn(ctx, conn)
	if err != nil {
		return err
	}
	defer func() { s.senders <- out }()

	out.Reset(conn)
	out.always, out.gauge = asked.Compression == wire.CompressOn, nil
	// Within one machine a slow send means a busy processor, never a slow link.
	if !out.always && asked.Compression != wire.CompressOff && !wire.SameMachine(conn) {
		out.gauge = s.gaugeFor(wire.Address(conn.RemoteAddr().String()).Host())
	}
	for _, attempt := range asked.Maps {
		if err := out.sendSegment(s.pathOf(attempt), asked.Partition); err != nil {
			return err
		}
	}
	return out.Flush()
}

// awaitTurn keeps the reducer from taking a queue for a dead worker.
func (s *Server) awaitTurn(ctx context.Context, conn net.Conn) (*sender, error) {
	for {
		select {
		case out := <-s.senders:
			if out == nil {
				out = &sender{Writer: bufio.NewWriterSize(nil, 16<<10)}
			}
			return out, nil
		case <-time.After(fetchPatience / 5):
			if err := wire.Send(conn, offer{Wait: true}); err != nil {
				return nil, err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *Server) gaugeFor(host string) *gauge {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gauges[host] == nil {
		s.gauges[host] = new(gauge)
	}
	return s.gauges[host]
}

type sender struct {
	*bufio.Writer
	chunks chunker
	always bool   // compress
	gauge  *gauge // nil if the choice is fixed
}

func (s *sender) sendSegment(path string, partition int) error {
	file, place, err := openSegment(path, partition)
	if err != nil {
		return wire.Send(s, offer{Err: wire.Portable(err)})
	}
	defer file.Close()
	if err := wire.Send(s, offer{Length: place.Length, LargestBlock: place.LargestBlock}); err != nil {
		return err
	}
	for sent := int64(0); sent < place.Length; sent += chunkSize {
		size := int(min(chunkSize, place.Length-sent))
		if _, err := file.ReadAt(s.chunks.payload(size), place.Offset+sent); err != nil {
			return err
		}
		start, compress := time.Now(), s.always || s.gauge != nil && s.gauge.compressing()
		if _, err := s.Write(s.chunks.encode(size, compress)); err != nil {
			return err
		}
		if s.gauge != nil {
			s.gauge.observe(compress, size, time.Since(start))
		}
	}
	return nil
}

// openSegment opens a map's output and finds a partition that lies wholly within it.
func openSegment(path string, partition int) (*os.File, extent, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, extent{}, err
	}
	place, err := readExtent(file, partition)
	if err == nil && place.Length > 0 {
		if _, err = file.ReadAt(make([]byte, 1), place.Offset+place.Length-1); err != nil {
			err = wire.Errorf(wire.ErrCorrupt, "the end of partition %d is missing: %v", partition, err)
		}
	}
	if err != nil {
		file.Close()
		return nil, extent{}, err
	}
	return file, place, nil
}

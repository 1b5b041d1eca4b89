package shuffle

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"mrw/wire"
	"mrw/wire/transport"
)

// Server serves the map outputs of one worker over HTTP.
type Server struct {
	pathOf func(job wire.JobID, attemptName string) string
	// senders lends out the buffers, which bounds the memory and the disk seeks
	// of any number of reducers. An empty place stands for one not made yet.
	senders chan *sender

	mu     sync.Mutex
	tuners map[string]*compressionTuner // by the reducer's host
}

const (
	maxSenders = 8
	maxSilence = fetchTimeout / 5 // how long a reducer that waits may go without any answer
)

// NewServer adds the routes of a server to mux. The outputs are the files that pathOf names.
func NewServer(mux *http.ServeMux, pathOf func(job wire.JobID, attemptName string) string) *Server {
	s := &Server{pathOf: pathOf, senders: make(chan *sender, maxSenders), tuners: map[string]*compressionTuner{}}
	for range maxSenders {
		s.senders <- nil
	}
	mux.Handle(segmentRoute, s.handler(s.serveSegment))
	mux.Handle(batchRoute, s.handler(s.serveBatch))
	return s
}

// query is what a request asks for.
type query struct {
	job       wire.JobID
	attempts  string // with commas between
	partition int
	keys      wire.Range
}

func parseQuery(r *http.Request) (query, error) {
	values := r.URL.Query()
	asked := query{job: wire.JobID(r.PathValue("job")), attempts: cmp.Or(r.PathValue("attempt"), values.Get("maps"))}
	var err error
	asked.partition, err = strconv.Atoi(r.PathValue("partition"))
	if err != nil || asked.partition < 0 || asked.partition >= wire.MaxReducers || asked.attempts == "" || strings.Contains(string(asked.job)+asked.attempts, "/") {
		return asked, wire.Errorf(wire.ErrInvalid, "name a job, the attempts of one or more maps, and a partition from 0")
	}
	from, fromErr := hex.DecodeString(values.Get("from"))
	to, toErr := hex.DecodeString(values.Get("to"))
	asked.keys = wire.Range{From: wire.Position(from), To: wire.Position(to)}
	if fromErr != nil || toErr != nil || max(len(from), len(to)) > wire.MaxPositionBytes || !asked.keys.IsWhole() && !values.Has("maps") {
		return asked, wire.Errorf(wire.ErrInvalid, "from and to are for a list of maps, and each is at most %d bytes in hexadecimal", wire.MaxPositionBytes)
	}
	return asked, nil
}

// handler checks a request, and has it wait for a sender.
func (s *Server) handler(serve func(http.ResponseWriter, *http.Request, query, *sender) error) transport.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) error {
		asked, err := parseQuery(r)
		if err != nil {
			return err
		}
		out, err := s.awaitSender(w, r)
		if err != nil {
			return err
		}
		// A request that is stuck on a hung disk gives up its place when the reducer leaves, and keeps its buffer.
		stillHeld := context.AfterFunc(r.Context(), func() { s.senders <- nil })
		defer func() {
			if stillHeld() {
				s.senders <- out
			}
		}()
		w.Header().Set("Content-Type", "application/octet-stream")
		return serve(w, r, asked, out)
	}
}

// awaitSender sends 102 Processing while it waits, so that the reducer does not take a queue for a dead worker.
func (s *Server) awaitSender(w http.ResponseWriter, r *http.Request) (*sender, error) {
	for {
		select {
		case out := <-s.senders:
			if out == nil {
				out = new(sender)
			}
			return out, nil
		case <-time.After(maxSilence):
			w.WriteHeader(http.StatusProcessing)
		case <-r.Context().Done():
			return nil, wire.Errorf(wire.ErrUnavailable, "the worker is stopping")
		}
	}
}

func (s *Server) serveSegment(w http.ResponseWriter, r *http.Request, asked query, out *sender) error {
	file, place, err := openSegment(s.pathOf(asked.job, asked.attempts), asked.partition, nil)
	if err != nil {
		return err
	}
	defer file.close()
	if r.Header.Get("Range") != "" || !s.startBody(w, r, out) {
		http.ServeContent(w, r, "", time.Time{}, io.NewSectionReader(file, place.Offset, place.Length))
		return nil
	}
	out.copyFrom(io.NewSectionReader(file, place.Offset, place.Length), place.Length)
	out.finish()
	return nil
}

// minEntryRoom holds the header of an entry and any error, or all of a small segment.
const minEntryRoom = 16 << 10

func (s *Server) serveBatch(w http.ResponseWriter, r *http.Request, asked query, out *sender) error {
	s.startBody(w, r, out)
	flushed := time.Now()
	for attempt := range strings.SplitSeq(asked.attempts, ",") {
		if time.Since(flushed) > maxSilence { // on a slow disk, many small segments take long to fill a chunk
			out.flush()
			out.err, flushed = cmp.Or(out.err, http.NewResponseController(w).Flush()), time.Now()
		}
		if err := sendEntry(out, s.pathOf(asked.job, attempt), asked); err != nil {
			entry := appendErrorEntry(nil, wire.Portable(err))
			out.copyFrom(bytes.NewReader(entry), int64(len(entry)))
		}
		if out.err != nil {
			break
		}
	}
	out.finish()
	return nil
}

// sendEntry sends nothing if it returns an error.
func sendEntry(out *sender, path string, asked query) error {
	room := out.room(minEntryRoom)
	if !asked.keys.IsWhole() {
		within, err := openRange(path, asked.partition, asked.keys)
		if err != nil {
			return err
		}
		defer within.file.close()
		out.filled += len(appendEntryHeader(room[:0], within.extent))
		out.copyFrom(within, within.Length)
		return nil
	}
	file, place, err := openSegment(path, asked.partition, room[entryHeaderSize:])
	if err != nil {
		return err
	}
	defer file.close()
	head := min(place.Length, int64(len(room)-entryHeaderSize))
	out.filled += len(appendEntryHeader(room[:0], place)) + int(head)
	out.copyFrom(io.NewSectionReader(file, place.Offset+head, place.Length-head), place.Length-head)
	return nil
}

// startBody chooses the content coding, and reports whether it is lz4. A client that
// accepts both that and identity gets whichever measures quicker on the way to its host.
func (s *Server) startBody(w http.ResponseWriter, r *http.Request, out *sender) (coded bool) {
	var tuner *compressionTuner
	switch accepted := acceptedCodings(r); {
	case !accepted[lz4Coding]:
	case !accepted["identity"]:
		coded = true
	case !transport.FromSameMachine(r): // within one, a slow send means a busy processor and never a slow link
		coded, tuner = true, s.tunerFor(wire.Address(r.RemoteAddr).Host())
	}
	w.Header().Set("Vary", "Accept-Encoding")
	if coded {
		w.Header().Set("Content-Encoding", lz4Coding)
	}
	out.start(w, coded, tuner)
	return coded
}

func acceptedCodings(r *http.Request) map[string]bool {
	accepted := map[string]bool{"identity": true}
	for item := range strings.SplitSeq(strings.ReplaceAll(r.Header.Get("Accept-Encoding"), " ", ""), ",") {
		coding, weight, hasWeight := strings.Cut(strings.ToLower(item), ";q=")
		accepted[coding] = !hasWeight || strings.Trim(weight, "0.") != ""
	}
	return accepted
}

func (s *Server) tunerFor(host string) *compressionTuner {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tuners[host] == nil {
		s.tuners[host] = new(compressionTuner)
	}
	return s.tuners[host]
}

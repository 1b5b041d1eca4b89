package master

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/hashicorp/raft"

	"mrw/master/namespace"
	"mrw/master/scheduler"
	"mrw/wire"
)

// snapshot = header fact... file...
//
// Each is a frame of package wire: a snapshotHeader, then as many
// [scheduler.Fact] and [namespace.Entry] as that says. Raft checksums the whole.
type snapshot struct {
	facts   []scheduler.Fact
	image   namespace.Image
	workers []workerRecord
}

type snapshotHeader struct {
	Version   int              `codec:"Version"`
	Facts     int              `codec:"Facts"`
	Entries   int              `codec:"Entries"`
	Namespace namespace.Header `codec:"Namespace"`
	Workers   []workerRecord   `codec:"Workers,omitempty"`
}

func (s *state) Snapshot() (raft.FSMSnapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return snapshot{s.jobs.Facts(), s.ns.Image(), s.workers.list()}, s.err
}

func (s *state) backup() snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return snapshot{s.jobs.History(), s.ns.Image().ForBackup(), s.workers.list()}
}

func (s snapshot) write(w io.Writer) error {
	out := bufio.NewWriter(w)
	header := snapshotHeader{Version: logVersion, Facts: len(s.facts), Namespace: s.image.Header, Workers: s.workers}
	for range s.image.Entries() {
		header.Entries++
	}
	return cmp.Or(wire.Send(out, header), sendAll(out, slices.Values(s.facts)), sendAll(out, s.image.Entries()), out.Flush())
}

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	if err := s.write(sink); err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

func (snapshot) Release() {}

func (s *state) Restore(source io.ReadCloser) error {
	defer source.Close()
	read, err := readSnapshot(bufio.NewReader(source))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err = err; err == nil {
		s.jobs, *s.ns, s.workers = read.jobs, *read.ns, read.workers
	}
	return err
}

func readSnapshot(in io.Reader) (*state, error) {
	header, err := wire.Receive[snapshotHeader](in)
	if err = cmp.Or(err, checkVersion(header.Version)); err != nil {
		return nil, fmt.Errorf("the master's snapshot: %w", err)
	}
	read := &state{ns: namespace.Restore(header.Namespace), workers: workerRecords{}}
	for _, record := range header.Workers {
		read.workers[record.ID] = record
	}
	err = receiveEach(in, header.Facts, func(fact scheduler.Fact) error {
		read.jobs.Add(fact)
		return nil
	})
	if err == nil {
		err = receiveEach(in, header.Entries, read.ns.RestoreEntry)
	}
	return read, err
}

func sendAll[M any](w io.Writer, messages iter.Seq[M]) error {
	sent := 0
	for message := range messages {
		if err := wire.Send(w, message); err != nil {
			return err
		}
		if sent++; sent%pageSize == 0 {
			pause()
		}
	}
	return nil
}

func receiveEach[M any](r io.Reader, count int, take func(M) error) error {
	for range count {
		message, err := wire.Receive[M](r)
		if err == nil {
			err = take(message)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

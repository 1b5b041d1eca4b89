package master

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/hashicorp/raft"

	"mrw/master/namespace"
	"mrw/master/scheduler"
	"mrw/wire"
)

// state is all that the log determines. It is raft's state machine.
type state struct {
	mu     sync.Mutex // also guards what is derived from the namespace
	ledger scheduler.Ledger
	ns     *namespace.Namespace
	// err is the first entry that could not be read. None after it is applied,
	// because a namespace with a gap would take good blocks for garbage.
	err error
}

// logVersion is the format of entries and snapshots. Their MessagePack names
// the fields, so renaming one that they reach changes the format.
const logVersion = 1

// entry = version:u8 crc:u32 body
//
// The body is the MessagePack of this struct, and the CRC32C, big-endian, covers it.
type entry struct {
	Facts     []scheduler.Fact     `codec:",omitempty"`
	Operation *namespace.Operation `codec:",omitempty"`
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (e entry) encode() []byte {
	body := wire.Marshal(e)
	return append(binary.BigEndian.AppendUint32([]byte{logVersion}, crc32.Checksum(body, castagnoli)), body...)
}

func decodeEntry(data []byte) (entry, error) {
	const headerSize = 5
	if len(data) < headerSize || binary.BigEndian.Uint32(data[1:]) != crc32.Checksum(data[headerSize:], castagnoli) {
		return entry{}, wire.Errorf(wire.ErrCorrupt, "it does not match its checksum")
	}
	if err := checkVersion(int(data[0])); err != nil {
		return entry{}, err
	}
	return wire.Unmarshal[entry](data[headerSize:])
}

func checkVersion(version int) error {
	if version != logVersion {
		return wire.Errorf(wire.ErrVersion, "it has format version %d, and this mrw reads version %d", version, logVersion)
	}
	return nil
}

func (s *state) damage() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Apply returns a [namespace.Result].
func (s *state) Apply(record *raft.Log) any {
	e, err := decodeEntry(record.Data)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("entry %d of the master's log: %w", record.Index, err))
	}
	if s.err != nil {
		return namespace.Result{Err: s.err}
	}
	for _, fact := range e.Facts {
		s.ledger.Add(fact)
	}
	if e.Operation == nil {
		return namespace.Result{}
	}
	return s.ns.Apply(*e.Operation)
}

// snapshot = header fact... file...
//
// Each is a frame of package wire: a snapshotHeader, then as many
// [scheduler.Fact] and [namespace.Entry] as that says. Raft checksums the whole.
type snapshot struct {
	facts []scheduler.Fact
	image namespace.Image
}

type snapshotHeader struct {
	Version        int
	Facts, Entries int
	Namespace      namespace.Header
}

func (s *state) Snapshot() (raft.FSMSnapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return snapshot{s.ledger.Facts(), s.ns.Image()}, s.err
}

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	out := bufio.NewWriter(sink)
	header := snapshotHeader{logVersion, len(s.facts), len(s.image.Entries), s.image.Header}
	if err := cmp.Or(wire.Send(out, header), sendAll(out, s.facts), sendAll(out, s.image.Entries), out.Flush()); err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

func (snapshot) Release() {}

func (s *state) Restore(source io.ReadCloser) (err error) {
	defer source.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { s.err = err }()
	in := bufio.NewReader(source)
	header, err := wire.Receive[snapshotHeader](in)
	if err = cmp.Or(err, checkVersion(header.Version)); err != nil {
		return fmt.Errorf("the master's snapshot: %w", err)
	}
	facts, err := receiveAll[scheduler.Fact](in, header.Facts)
	if err != nil {
		return err
	}
	entries, err := receiveAll[namespace.Entry](in, header.Entries)
	if err != nil {
		return err
	}
	s.ledger = scheduler.Ledger{}
	for _, fact := range facts {
		s.ledger.Add(fact)
	}
	return s.ns.Restore(namespace.Image{Header: header.Namespace, Entries: entries})
}

func sendAll[M any](w io.Writer, messages []M) error {
	for _, message := range messages {
		if err := wire.Send(w, message); err != nil {
			return err
		}
	}
	return nil
}

func receiveAll[M any](r io.Reader, count int) (messages []M, err error) {
	for range count {
		message, err := wire.Receive[M](r)
		if err != nil {
			return nil, err
		}
		messages = append(messages, message)
	}
	return messages, nil
}

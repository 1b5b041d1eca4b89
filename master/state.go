package master

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/hashicorp/raft"

	"mrw/master/namespace"
	"mrw/master/scheduler"
	"mrw/wire"
)

// state is all that the log determines. It is raft's state machine.
type state struct {
	mu      sync.Mutex // also guards what is derived from the namespace
	jobs    scheduler.FactLog
	ns      *namespace.Namespace
	workers workerRecords
	// err is the first entry that could not be read. None after it is applied,
	// because a namespace with a gap would take good blocks for garbage.
	err error
}

func newState() *state { return &state{ns: namespace.New(), workers: workerRecords{}} }

// logVersion is the format of entries and snapshots. Their MessagePack names the
// fields, so each field that they reach has its name on disk in a codec tag, which never changes.
//
// Version 2 adds subtasks, the workers' records, and concatenated files and the trash, whose blocks a reader of version 1 would
// take for garbage.
const logVersion = 2

// entry = version:u8 crc:u32 body
//
// The body is the MessagePack of this struct, and the CRC32C, big-endian, covers it.
type entry struct {
	// Term is that of the leader that made the entry. It is void if it was logged in any other.
	Term         wire.Term            `codec:"Term,omitempty"`
	Facts        []scheduler.Fact     `codec:"Facts,omitempty"`
	Operation    *namespace.Operation `codec:"Operation,omitempty"`
	Worker       *workerRecord        `codec:"Worker,omitempty"`
	ForgetWorker wire.WorkerID        `codec:"ForgetWorker,omitempty"`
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
	if version < 1 || version > logVersion {
		return wire.Errorf(wire.ErrVersion, "it has format version %d, and this mrw reads versions 1 to %d", version, logVersion)
	}
	return nil
}

func (s *state) damage() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (s *state) facts() []scheduler.Fact {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.jobs.Facts()
}

func (s *state) attempts(job wire.JobID) []wire.AttemptRecord {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.jobs.Attempts(job)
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
	if e.Term != 0 && e.Term != wire.Term(record.Term) {
		return namespace.Result{Err: errNotLeader}
	}
	for _, fact := range e.Facts {
		s.jobs.Add(fact)
	}
	if delete(s.workers, e.ForgetWorker); e.Worker != nil {
		s.workers[e.Worker.ID] = *e.Worker
	}
	if e.Operation == nil {
		return namespace.Result{}
	}
	return s.ns.Apply(*e.Operation)
}

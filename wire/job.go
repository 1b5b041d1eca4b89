package wire

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Job is everything that a client submits.
type Job struct {
	ID      JobID
	Name    string
	Args    []Arg
	Program *Program // if nil, it is in every worker's own binary
	Output  Path     // reserved while the job runs; empty if it has none
	Scratch Path     // for attempts' files and data between steps; removed at the end
	Options Options
	// Delivery is where on the submitter's machine the output belongs, if Output is only staged.
	Delivery *Delivery
}

// Arg is one argument of a job: as typed, but if it is a path, as a Path.
type Arg struct{ Param, Text string }

// Delivery is an output folder on the submitter's machine.
type Delivery struct {
	Path      Path `json:"path"`
	Overwrite bool `json:"overwrite"`
}

// Options are the settings that every job takes. Zero means the default, and
// for a timeout, none.
type Options struct {
	Reducers    int
	SplitSize   int64
	Overwrite   bool
	Timeout     time.Duration
	TaskTimeout time.Duration
	Compression Compression
	FanIn       int
	Replicas    int
	Compress    OutputCompression
	SkipBad     int64 // how many bad records may be skipped
	NoBackups   bool
	TaskRate    int64 // bytes a second that a task may read, and write
	Queue       Queue `codec:",omitempty"`
	Priority    int   `codec:",omitempty"` // each step doubles the job's share of its queue
	TaskMemory  int64 `codec:",omitempty"` // that an attempt gets, and may not pass
	Profile     bool  `codec:",omitempty"` // its maps and reduces
	// ShortPartNames gives part-00000, in place of part-r-00000.
	ShortPartNames bool `codec:",omitempty"`
}

// PriorityNamed reads one of Hadoop's names for a priority.
func PriorityNamed(name string) (priority int, ok bool) {
	i := slices.Index([]string{"very_low", "low", "normal", "high", "very_high"}, strings.ToLower(name))
	return i - 2, i >= 0
}

// Compression says when map output is compressed on its way to a reducer.
type Compression string

// The choices of compression.
const (
	CompressAuto Compression = "auto"
	CompressOn   Compression = "on"
	CompressOff  Compression = "off"
)

// OutputCompression is the format of a job's parts. The empty one is none.
type OutputCompression string

// The formats.
const (
	Gzip    OutputCompression = "gzip"
	Zstd    OutputCompression = "zstd"
	LZ4     OutputCompression = "lz4"
	Deflate OutputCompression = "deflate"
)

// Digest is a 64-bit fingerprint of some content.
type Digest uint64

// Mix ties a digest to a position. The digests of a step's maps, each mixed with
// its map's index, add up in any order to one that identifies all their output.
func (d Digest) Mix(position int) Digest {
	x := uint64(d) + uint64(position+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return Digest(x ^ x>>32)
}

// Plan is the shape of one step, fixed once by the job's driver.
type Plan struct {
	Fingerprint Digest // of the step's description, to catch a driver that changes its mind
	Maps        int
	Reducers    int      // zero for a map-only step
	Cuts        [][]byte // for a total order, the first key of each partition after the first
}

// Split is the input of one map: a piece of a large file, or some small files.
type Split struct {
	Source       int // which of the step's inputs
	Pieces       []Piece
	Hosts        []Host // that had at least half of it when it was planned; none unless it is in the cluster's store
	Unsplittable bool   `codec:",omitempty"` // it is larger than a split should be
}

// Piece is a range of a file's bytes or, where a step makes up its input, of row numbers.
type Piece struct {
	File           Path
	Offset, Length int64
	FileSize       int64 // with Version, the state of the file when it was planned
	Version        int64
}

// Length is the sum of the pieces' lengths.
func (s Split) Length() (length int64) {
	for _, piece := range s.Pieces {
		length += piece.Length
	}
	return length
}

func (s Split) String() string {
	switch first := s.Pieces[0]; {
	case first.File == "":
		return fmt.Sprintf("rows %d to %d", first.Offset, first.Offset+first.Length-1)
	case len(s.Pieces) > 1:
		return fmt.Sprintf("%s and %d more files", first.File, len(s.Pieces)-1)
	default:
		return first.File.String()
	}
}

// StepResult is what a finished step leaves.
type StepResult struct {
	Parts    []Part // by task index
	Extras   []NamedPart
	Counters Counters
}

// Part is a file of output, still at the private path of the attempt that won.
type Part struct {
	Path   Path
	Size   int64
	Upload *Upload `codec:",omitempty"` // in S3, where Path is the final one and nothing is there yet
}

// Upload is a multipart upload that has yet to be completed.
type Upload struct{ ID, Writer string }

// NamedPart is a part and its name in the output.
type NamedPart struct {
	Part
	Name string
}

// Publication is the driver's intent to put the job's output in place. Once it
// is logged, the job can no longer be killed.
type Publication struct {
	Step    int  // whose parts are the output
	Steps   int  // how many the job has had, any of which may add extra outputs
	Replace bool // an earlier job's output is in the way
}

// Counters are totals by name. A job's own are named "group.name".
type Counters map[string]int64

// The engine's counters.
const (
	MapInputRecords     = "map_input_records"
	MapInputBytes       = "map_input_bytes"
	MapOutputRecords    = "map_output_records"
	ReduceInputGroups   = "reduce_input_groups"
	ReduceOutputRecords = "reduce_output_records"
	OutputBytes         = "output_bytes"
	ShuffleBytes        = "shuffle_bytes"
	ShuffleNetworkBytes = "shuffle_network_bytes"
	SpilledRecords      = "spilled_records"
	NodeLocalMaps       = "node_local_maps"
	RackLocalMaps       = "rack_local_maps"
	RemoteMaps          = "remote_maps"
	SkippedRecords      = "skipped_records"
	BackupAttempts      = "backup_attempts"
	FailedAttempts      = "failed_attempts"
	LostAttempts        = "lost_attempts"
	PreemptedAttempts   = "preempted_attempts"
	RerunMaps           = "rerun_maps"
	Rollbacks           = "rollbacks"
)

// EngineCounters returns the counters that every job has, at zero.
func EngineCounters() Counters {
	return Counters{
		MapInputRecords: 0, MapInputBytes: 0, MapOutputRecords: 0, ReduceInputGroups: 0, ReduceOutputRecords: 0,
		OutputBytes: 0, ShuffleBytes: 0, ShuffleNetworkBytes: 0, SpilledRecords: 0, SkippedRecords: 0,
		NodeLocalMaps: 0, RackLocalMaps: 0, RemoteMaps: 0,
		BackupAttempts: 0, FailedAttempts: 0, LostAttempts: 0, PreemptedAttempts: 0, RerunMaps: 0, Rollbacks: 0,
	}
}

// Add adds other's totals to c.
func (c Counters) Add(other Counters) {
	for name, n := range other {
		c[name] += n
	}
}

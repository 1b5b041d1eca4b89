package engine

import (
	"bufio"
	"fmt"
	"hash/fnv"
	"slices"

	"mrw/jobs/internal/closure"
	"mrw/jobs/internal/records"
	"mrw/shuffle"
	"mrw/store"
	"mrw/wire"
)

// Step is one round of maps and, unless it is map-only, reduces.
type Step struct {
	Description string // for the fingerprint: what the fields below do not show, such as types
	Sources     []Source
	Reducers    int // the job's own choice, or zero
	TotalOrder  bool
	IsOutput    bool // its parts are the job's output
	// Form and Columns are as in [wire.Plan]. With Columns, the keys are the paths of folders, and Reduce is called for each.
	Form    wire.PartForm
	Columns []string
	HasEnd  bool // its format has called jobs.AtEnd, so its parts cannot be concatenated
	// IsPartitioned says that its parts are kept for joins. The rounds of a loop will have as many reducers, so a small input gets several.
	IsPartitioned bool
	// Variables lists what the step's functions have captured. It is nil if they need no check.
	Variables func() []closure.Variable
	// KeepMapsWhole and KeepReducesWhole examine the step's functions. They may be slow.
	KeepMapsWhole, KeepReducesWhole Objection

	// MapOnly runs a map of a step that has no shuffle. If it is nil, the others are set.
	MapOnly func(t *Task, part *bufio.Writer) error
	Map     func(t *Task, space *shuffle.Workspace, by shuffle.Partitioning) (*shuffle.Sorter, error)
	Sample  func(t *Task, keep func(key []byte)) error // runs Map's function for its keys alone
	Reduce  func(t *Task, groups *shuffle.Groups, part *bufio.Writer) error
	GroupOf func(key []byte) []byte // the beginning of a key that Reduce groups by, unless that is all of it
}

// Source is what a step reads: files or, if RowBytes is set, the numbers below Rows.
type Source struct {
	Paths  []wire.Path
	Whole  bool // files are never cut, and empty ones count
	Binary bool // files are not text
	// Columnar files are read in row groups. A window of a sample then costs much more than its length, and lies elsewhere.
	Columnar bool
	Text     records.Text
	// Skip may be set. It is true of the files that need not be read.
	Skip func(file wire.Path) bool
	// Header is set where files name their columns. The first header that it finds is given to every map.
	Header func(records.Input) ([]string, error)
	// Scan is set where a file can be cut only by finding its records from the start.
	Scan func(records.Input, records.Visit) error
	// GuessRow may be set with Scan. It returns a function that gives the likely start of the file's first record from an offset on.
	GuessRow      func(records.Input) (func(offset int64) (int64, error), error)
	RecordsPerMap int // with Scan, in place of the split size

	Rows      int64
	RowBytes  int64 // how much data a row stands for
	OnePerMap bool
}

// toRead leaves out the files that the source skips.
func (s Source) toRead(files []store.Entry) []store.Entry {
	if s.Skip == nil {
		return files
	}
	return slices.DeleteFunc(slices.Clone(files), func(file store.Entry) bool { return s.Skip(file.Path) })
}

func (s *Step) fingerprint() wire.Digest {
	hash := fnv.New64a()
	for _, source := range s.Sources {
		fmt.Fprintln(hash, source.Paths, source.Text, source.Rows, source.RowBytes)
	}
	fmt.Fprintln(hash, s.Description, s.Reducers, s.TotalOrder, s.IsOutput, s.IsPartitioned, s.MapOnly == nil)
	return wire.Digest(hash.Sum64())
}

func (s *Step) partitioning(plan *wire.Plan) shuffle.Partitioning {
	if s.TotalOrder || plan.Reducers == 1 {
		return shuffle.Partitioning{Count: plan.Reducers, Cuts: plan.Cuts}
	}
	return shuffle.ByHash(plan.Reducers)
}

package wire

// AttemptState says whether an attempt runs, or how it ended.
type AttemptState string

// The states of an attempt.
const (
	AttemptRunning   AttemptState = "running"
	AttemptSucceeded AttemptState = "succeeded"
	AttemptFailed    AttemptState = "failed" // by its own fault
	AttemptLost      AttemptState = "lost"   // through no fault of its own
	AttemptKilled    AttemptState = "killed" // as it was no longer needed
	AttemptPreempted AttemptState = "preempted"
)

// AttemptRecord is what a job's history keeps of an attempt. Its JSON form is part of the
// command line, and its times are in seconds from the job's submission.
type AttemptRecord struct {
	_struct None `codec:",omitempty"` //nolint:unused // an option of the codec

	TaskID
	Term   Term         `json:"term" codec:"Term"`
	Try    int          `json:"try" codec:"Try"`
	Backup bool         `json:"backup,omitempty" codec:"Backup"`
	Retry  bool         `json:"retry,omitempty" codec:"Retry"` // its task had run before
	Worker WorkerID     `json:"worker_id" codec:"Worker"`
	Name   string       `json:"worker" codec:"Name"`
	Slot   int          `json:"slot" codec:"Slot"` // the first of those that it took, if any
	State  AttemptState `json:"state" codec:"Fate"`

	Queued    float64 `json:"queued,omitempty" codec:"Queued"`      // how long its step had waited, if it is the first
	NoWorker  float64 `json:"no_worker,omitempty" codec:"NoWorker"` // how much of that wait, or of a first driver's, no worker could have run it
	Start     float64 `json:"start" codec:"Start"`
	InputDone float64 `json:"input_done,omitempty" codec:"InputDone"` // when it had read or fetched all
	End       float64 `json:"end" codec:"End"`
	Fraction  float64 `json:"fraction,omitempty" codec:"Fraction"` // of its input that a running one has worked through

	Input        string `json:"input,omitempty" codec:"Input"` // of a map
	Offset       int64  `json:"offset,omitempty" codec:"Offset"`
	Unsplittable bool   `json:"unsplittable,omitempty" codec:"Unsplittable"`
	InputBytes   int64  `json:"input_bytes,omitempty" codec:"InputBytes"`
	OutputBytes  int64  `json:"output_bytes,omitempty" codec:"OutputBytes"`
	Emitted      int64  `json:"output_records,omitempty" codec:"Emitted"`
	Spilled      int64  `json:"spilled_records,omitempty" codec:"Spilled"`
	HasLog       bool   `json:"has_log,omitempty" codec:"HasLog"`

	Divided bool `json:"divided,omitempty" codec:"Divided"` // it ended early, and left the rest of its input to subtasks
	// KeptWhole is set if it could not be divided among idle slots, and WholeSeconds estimates what that cost.
	KeptWhole    *KeptWhole `json:"kept_whole,omitempty" codec:"KeptWhole"`
	WholeSeconds float64    `json:"kept_whole_seconds,omitempty" codec:"WholeSeconds"`

	// For one that did not succeed.
	Reason  string `json:"reason,omitempty" codec:"Reason"`
	Detail  string `json:"detail,omitempty" codec:"Detail"`
	LogTail string `json:"log_tail,omitempty" codec:"LogTail"` // it outlives the worker, which has the whole log
	// InputFiles is set if its split has several. FailedFile is the one that it was reading, if that is known.
	InputFiles []string `json:"input_files,omitempty" codec:"InputFiles"`
	FailedFile string   `json:"failed_file,omitempty" codec:"FailedFile"`
}

// ID returns the ID of the attempt, given its job.
func (r AttemptRecord) ID(job JobID) AttemptID { return AttemptID{job, r.TaskID, r.Term, r.Try} }

// Seconds is how long the attempt ran.
func (r AttemptRecord) Seconds() float64 { return r.End - r.Start }

// AttemptsQuery asks for a job's attempts, less those that the caller has.
type AttemptsQuery struct {
	Job    JobID
	Term   Term // in which the cursor was got; in any other it counts as zero
	Cursor int
}

// AttemptsPage is some of a job's ended attempts, in order of ending. The last page has the running ones.
type AttemptsPage struct {
	Term    Term            `json:"term"`
	First   int             `json:"first"`
	Ended   []AttemptRecord `json:"ended"`
	More    bool            `json:"more"`
	Running []AttemptRecord `json:"running"`
}

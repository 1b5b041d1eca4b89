package wire

import "context"

// Fate is how an attempt ended.
type Fate string

// The fates of an attempt.
const (
	FateRunning   Fate = "running" // none yet
	FateSucceeded Fate = "succeeded"
	FateFailed    Fate = "failed" // by its own fault
	FateLost      Fate = "lost"   // by any other
	FateKilled    Fate = "killed" // as it was no longer needed
	FatePreempted Fate = "preempted"
)

// AttemptRecord is what a job's history keeps of an attempt. Its JSON form is part of the
// command line, and its times are in seconds from the job's submission.
type AttemptRecord struct {
	_struct None `codec:",omitempty"` //nolint:unused // an option of the codec

	TaskID
	Term   Term     `json:"term"`
	Try    int      `json:"try"`
	Backup bool     `json:"backup,omitempty"`
	Worker WorkerID `json:"worker_id"`
	Name   string   `json:"worker"`
	Slot   int      `json:"slot"` // the first of those that it took, if any
	Fate   Fate     `json:"state"`

	Start     float64 `json:"start"`
	InputDone float64 `json:"input_done,omitempty"` // when it had read or fetched all
	End       float64 `json:"end"`

	Input      string `json:"input,omitempty"` // of a map
	Offset     int64  `json:"offset,omitempty"`
	InputBytes int64  `json:"input_bytes,omitempty"`
	Emitted    int64  `json:"output_records,omitempty"`
	Spilled    int64  `json:"spilled_records,omitempty"`

	// For one that did not succeed.
	Reason  string `json:"reason,omitempty"`
	Detail  string `json:"detail,omitempty"`
	LogTail string `json:"log_tail,omitempty"` // it outlives the worker, which has the whole log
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
	Term    Term
	First   int
	Ended   []AttemptRecord
	More    bool
	Running []AttemptRecord
}

// Attempts returns all that the master remembers of a job's attempts, the running ones last.
func (c *Client) Attempts(ctx context.Context, job JobID) (all []AttemptRecord, err error) {
	page := AttemptsPage{More: true}
	for page.More {
		if page, err = ListAttempts.Call(ctx, c, AttemptsQuery{job, page.Term, len(all)}); err != nil {
			return nil, err
		}
		all = append(all[:page.First], page.Ended...)
	}
	return append(all, page.Running...), nil
}

package scheduler

import (
	"time"

	"mrw/wire"
)

// A job is active until finalStatus is set. Once it has a decision, its attempts are stopped, then its cleanup
// runs, and only then is it reported as ended.
type job struct {
	wire.Job
	submitted time.Time

	driver, cleanup task
	steps           []*step
	open            *step // the one that is unfinished, if any
	next            *step // whose plan is still coming in
	replans         int   // how many plans have been withdrawn
	replanning      bool  // the plan of the next step is among those
	outputLists     int
	pins            pins
	values          values
	printed         []string
	printedBytes    int
	publication     *wire.Publication
	decision        *Decision
	finalStatus     *wire.JobStatus

	live          []*attempt       // in no particular order, including those that are stopping
	stopping      int              // how many of those are stopping; their slots are about to be free
	used          map[*worker]bool // may have files or processes of this job
	stoppedAt     time.Time        // when, after the decision, the last attempt had stopped
	maxProgress   jobProgress      // the furthest that it had got at the time of any loss
	mostLost      *task            // the task with the most losses, of those that have had to back off
	faultCounters wire.Counters    // counted by the scheduler, since no task reports them
	counters      counterNames
	events        []wire.JobEvent

	// The job's history. The fact log has the records that have been logged.
	recorded, recordsWithText int
	listedBytes               int
	unlogged                  []wire.AttemptRecord
	hasUnloggedEvents         bool
	unloggedSince             time.Time

	usage
	queue              *jobQueue
	starvedSince       time.Time // zero unless it has less than its share
	reservedSlots      int       // that preemption has freed for it, or is freeing
	pendingPreemptions int       // other jobs' attempts that are being stopped for it

	// For a compiled-in job during an upgrade.
	shipmentsOrderedAt int       // joins plus departures, when binaries were last asked for
	versionGoneSince   time.Time // zero unless only workers of other versions are left
	restart            Restart   // the last, if any

	// What the job has learnt about workers.
	slow                  map[*worker]bool
	damagedOutputs        map[*worker]int // how many
	workerFailures        map[*worker]workerFailures
	excludedForFailures   []*worker // for a while, because tasks fail there that succeed elsewhere
	unreachablePairs      []unreachablePair
	excludedAsUnreachable []*worker // until the step ends, to break up unreachablePairs
}

func newJob(submission Submission) *job {
	j := &job{Job: submission.Job, submitted: submission.At, faultCounters: wire.Counters{}}
	j.used = map[*worker]bool{}
	j.slow = map[*worker]bool{}
	j.damagedOutputs = map[*worker]int{}
	j.workerFailures = map[*worker]workerFailures{}
	j.driver = task{id: wire.TaskID{Kind: wire.Driver}, job: j}
	j.cleanup = task{id: wire.TaskID{Kind: wire.Cleanup}, job: j}
	return j
}

// currentStep returns the step whose tasks should run, or nil.
func (j *job) currentStep() *step {
	if j.decision != nil {
		return nil
	}
	return j.open
}

// task returns the map, reduce or join with this ID, or nil.
func (j *job) task(id wire.TaskID) *task {
	if !id.Kind.TakesSlot() || id.Step < 0 || id.Step >= len(j.steps) {
		return nil
	}
	if tasks := j.steps[id.Step].phase(id.Kind).tasks; id.Subtask == 0 && id.Index >= 0 && id.Index < len(tasks) {
		return &tasks[id.Index]
	}
	return j.steps[id.Step].added[id]
}

func (s *Scheduler) job(id wire.JobID) (*job, error) {
	if j := s.jobs[id]; j != nil {
		return j, nil
	}
	return nil, wire.Errorf(wire.ErrNotFound, "the master knows no job %q", id)
}

package scheduler

import (
	"cmp"
	"slices"
	"time"

	"mrw/wire"
)

// workerFailures counts a job's tasks in a row that have failed on one worker and then succeeded elsewhere. The
// worker may only lack a program that this job needs, so it is excluded from this job and not blacklisted.
type workerFailures struct {
	count  int
	until  time.Time     // when the exclusion ends
	period time.Duration // of the last exclusion
}

func (s *Scheduler) countWorkerFailure(j *job, w *worker) {
	record := j.workerFailures[w]
	record.count++
	if record.count >= maxWorkerFailures && !slices.Contains(j.excludedForFailures, w) {
		period := nextBlacklistPeriod(record.period)
		record = workerFailures{period: period, until: s.now.Add(period)}
		j.excludedForFailures = append(j.excludedForFailures, w)
		s.note(j, wire.EventWorkerExcluded, "tasks keep failing on worker %s and then succeeding on other workers, so the job excludes that worker for %v", w.Name, record.period)
	}
	j.workerFailures[w] = record
}

// resetWorkerFailures is called when one of the job's tasks has succeeded on the worker.
func (j *job) resetWorkerFailures(w *worker) {
	if !slices.Contains(j.excludedForFailures, w) {
		delete(j.workerFailures, w)
	}
}

func (s *Scheduler) expireExclusions(j *job) {
	j.excludedForFailures = slices.DeleteFunc(j.excludedForFailures, func(w *worker) bool {
		over := s.due(j.workerFailures[w].until)
		s.needsScheduling = s.needsScheduling || over
		return over
	})
}

// unreachablePair is two workers that reach the master, of which one could not reach the other.
type unreachablePair struct{ reader, holder *worker }

// excludeUnreachable excludes workers from a job's step until no unreachable pair is left among the rest. It takes
// the worker that is in the most pairs first, which finds one that is cut off from all the others, and always
// leaves at least one worker.
func (s *Scheduler) excludeUnreachable(j *job) {
	j.unreachablePairs = slices.DeleteFunc(j.unreachablePairs, func(pair unreachablePair) bool { return !pair.reader.alive || !pair.holder.alive })
	before, open := j.excludedAsUnreachable, slices.Clone(j.unreachablePairs)
	j.excludedAsUnreachable, s.needsScheduling = nil, true
	for len(open) > 0 {
		degree := map[*worker]int{}
		var involved []*worker
		for _, pair := range open {
			degree[pair.holder]++
			degree[pair.reader]++
			involved = append(involved, pair.holder, pair.reader)
		}
		worst := slices.MaxFunc(involved, func(a, b *worker) int { return cmp.Compare(degree[a], degree[b]) })
		touches := func(pair unreachablePair) bool { return pair.reader == worst || pair.holder == worst }
		j.excludedAsUnreachable = append(j.excludedAsUnreachable, worst)
		if !slices.Contains(before, worst) {
			pair := open[slices.IndexFunc(open, touches)]
			s.note(j, wire.EventWorkerExcluded, "worker %s cannot reach worker %s, so the job stops using worker %s for this step", pair.reader.Name, pair.holder.Name, worst.Name)
			s.moveShuffleOff(j, worst)
		}
		open = slices.DeleteFunc(open, touches)
	}
}

// moveShuffleOff moves a job's maps, map outputs and fetching reducers off a worker. That does not count against
// the tasks.
func (s *Scheduler) moveShuffleOff(j *job, w *worker) {
	st := j.currentStep()
	if st == nil || st.mapOnly() {
		return
	}
	for _, a := range w.attempts {
		if a.task.step == st && (a.fetching || a.id.Task.Kind == wire.Map) {
			s.kill(a, "the job stopped using its worker")
		}
	}
	for _, t := range st.takeOutputs(w) {
		t.dropOutput()
	}
}

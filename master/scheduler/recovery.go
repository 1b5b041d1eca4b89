package scheduler

import (
	"cmp"
	"fmt"
	"slices"

	"mrw/wire"
)

const maxFailures = 4

// handleFailure acts on the failure of an attempt that has been detached from its task.
func (s *Scheduler) handleFailure(a *attempt, failure wire.Failure) {
	t, j, w := a.task, a.task.job, a.worker
	where := fmt.Sprintf("on worker %s, %s", w.Name, failure.Message)
	switch failure.Blame {
	case wire.BlameMapOutput:
		if source := j.mapWithOutput(failure.Source); source != nil {
			s.discardMapOutput(source, w, failure.Message)
		}
		s.loseAttempt(t, failure.Message)
	case wire.BlameWorker:
		s.blacklist(j, w, failure.Message)
		t.retryAwayFrom(w)
		s.loseAttempt(t, where)
	case wire.BlameNobody:
		t.retryAwayFrom(w)
		s.loseAttempt(t, where)
	case wire.BlameRequest, wire.BlameDivision:
		if s.retryAsPlanned(t, failure) {
			return
		}
		j.faultCounters[wire.FailedAttempts]++
		if failure.Reading != "" {
			failure.Message = failure.Reading + ": " + failure.Message
		} else if t.step != nil {
			failure.Message = fmt.Sprintf("%s: %s", t.id, failure.Message)
		}
		s.giveUp(t, failure)
	default:
		j.faultCounters[wire.FailedAttempts]++
		s.note(j, wire.EventAttemptFailed, "%s failed %s", t.id, where)
		t.retryAwayFrom(w)
		t.failedOn = append(t.failedOn, w)
		failures, who := len(t.failedOn), fmt.Sprintf("%s failed %d times, last", t.id, len(t.failedOn))
		if t.step != nil && t.step.isGang() {
			t.step.failures++
			failures, who = t.step.failures, fmt.Sprintf("the tasks failed together %d times, last because of %s", t.step.failures, t.id)
		}
		if failures >= maxFailures && !s.retryAsPlanned(t, failure) {
			failure.Message = fmt.Sprintf("%s on worker %s%s: %s", who, w.Name, t.reading(failure.Reading), failure.Message)
			failure.Exhausted = wire.FailureLimit
			s.giveUp(t, failure)
		}
	}
}

// retryAwayFrom puts the task first in line, so that a job that must fail does so soon.
func (t *task) retryAwayFrom(w *worker) {
	t.avoid = append(t.avoid, w)
	if t.step != nil {
		t.step.phase(t.id.Kind).retries.push(t)
	}
}

// reading describes where in its input a task failed, for a message.
func (t *task) reading(place string) string {
	if t.id.Kind == wire.Map && !t.step.splits[t.id.Index].IsOneRow() {
		place = cmp.Or(place, t.step.splits[t.id.Index].String())
	}
	if place == "" {
		return ""
	}
	return ", reading " + place
}

func (s *Scheduler) giveUp(t *task, failure wire.Failure) {
	switch j := t.job; {
	case t.id.Kind == wire.Cleanup:
		t.setState(done) // the job's decision does not change, and only a hidden folder is left behind
		return
	case j.publication != nil && j.Output.Scheme() == wire.SchemeS3:
		failure.Message += fmt.Sprintf(" (%s may hold some of the new parts, beside any old ones)", j.Output)
	case j.publication != nil:
		failure.Message += fmt.Sprintf(" (the new output, and any old output that it was to replace, is kept in %s)", j.Scratch)
	}
	s.decide(t.job, wire.Failed, &failure)
}

// mapWithOutput returns the map whose current output that attempt wrote, or nil if there is none.
func (j *job) mapWithOutput(source wire.AttemptID) *task {
	t := j.task(source.Task)
	if t == nil || t.step != j.currentStep() || t.state != done || t.result.holder == nil || t.winner() != source {
		return nil
	}
	return t
}

func (e FetchFailed) apply(s *Scheduler) error {
	a, err := s.liveAttempt(e.Attempt)
	if err != nil {
		return err
	}
	j := a.task.job
	j.updateMaxProgress()
	for _, source := range e.Sources {
		t := j.mapWithOutput(source)
		if t == nil {
			continue
		}
		if !e.Unreachable {
			s.discardMapOutput(t, a.worker, e.Reason)
			continue
		}
		pair := unreachablePair{a.worker, t.result.holder}
		t.dropOutput()
		s.countLoss(t, fmt.Sprintf("worker %s could not reach worker %s: %s", pair.reader.Name, pair.holder.Name, e.Reason))
		if !slices.Contains(j.unreachablePairs, pair) {
			j.unreachablePairs = append(j.unreachablePairs, pair)
			s.excludeUnreachable(j)
		}
	}
	return nil
}

// discardMapOutput acts on a reducer's report that an output is damaged or gone.
func (s *Scheduler) discardMapOutput(t *task, reader *worker, reason string) {
	j, holder := t.job, t.result.holder
	t.avoid = append(t.avoid, holder)
	t.dropOutput()
	s.note(j, wire.EventOutputDamaged, "the output of %s on worker %s is damaged, so the map runs again", t.id, holder.Name)
	s.countLoss(t, fmt.Sprintf("worker %s could not read its output from worker %s: %s", reader.Name, holder.Name, reason))

	// After this many, the worker's other outputs are presumed to be damaged too.
	j.damagedOutputs[holder]++
	if j.damagedOutputs[holder] >= maxWorkerFailures && j.decision == nil {
		s.blacklist(j, holder, "several of its map outputs were damaged")
		for _, other := range t.step.takeOutputs(holder) {
			other.dropOutput()
		}
	}
}

func (t *task) dropOutput() {
	t.result.holder = nil
	t.step.lostOutputs = append(t.step.lostOutputs, t)
	t.setState(outputLost)
	t.step.listOutput(t)
}

// takeOutputs returns, once each, the maps whose current output is on the worker, and clears their holder.
func (st *step) takeOutputs(w *worker) (maps []*task) {
	for _, t := range st.outputsByWorker[w] {
		if t.result != nil && t.result.holder == w {
			t.result.holder, maps = nil, append(maps, t)
		}
	}
	delete(st.outputsByWorker, w)
	return maps
}

func (e PartsLost) apply(s *Scheduler) error {
	a, err := s.liveAttempt(e.Attempt)
	if err != nil {
		return err
	}
	j := a.task.job
	// Only in S3 are parts published one by one, so that a new one can still take its place.
	isTooLate := j.publication != nil && (j.Output.Scheme() != wire.SchemeS3 || e.Step != j.publication.Step)
	if isTooLate || j.currentStep() != nil || e.Step < 0 || e.Step >= len(j.steps) {
		return wire.Errorf(wire.ErrInvalid, "step %d cannot be reopened now", e.Step+1)
	}
	if p := j.publication; p != nil && !p.Replace { // the tasks may not write all the files that they did
		s.record(Fact{Job: j.ID, Publishing: &wire.Publication{Step: p.Step, Steps: p.Steps, Replace: true}})
	}
	j.updateMaxProgress()
	writers := j.steps[e.Step].writers().tasks
	for _, index := range e.Parts {
		if index >= 0 && index < len(writers) && writers[index].state == done && j.decision == nil {
			t := &writers[index]
			if t.isDivided() { // the join may have used up the subtasks' files
				s.runWhole(t, nil)
			} else {
				s.record(Fact{Job: j.ID, Revoked: &t.id})
			}
			s.note(j, wire.EventPartLost, "the part that %s wrote is lost, so the task runs again", t.id)
			s.loseAttempt(t, "its part was lost before the job could be published")
		}
	}
	s.needsScheduling = true
	return nil
}

package scheduler

import (
	"cmp"
	"fmt"

	"mrw/wire"
)

const (
	maxFailures = 4
	// Losses are nobody's fault, so there may be more. The cap is for a task
	// that takes its worker down with it, or an output that never gets through.
	maxLosses = 10
)

// recover acts on the failure of an attempt that has been disowned.
func (s *Scheduler) recover(a *attempt, failure wire.Failure) {
	t, j := a.task, a.task.job
	switch failure.Blame {
	case wire.BlameNobody:
		s.chargeLoss(t, fmt.Sprintf("on worker %s, %s", a.worker.Name, failure.Message))
	case wire.BlameMapOutput:
		s.discardMapOutput(j, failure.Source, a.worker, failure.Message)
		s.chargeLoss(t, failure.Message)
	case wire.BlameRequest:
		j.mishaps[wire.FailedAttempts]++
		if failure.Reading != "" {
			failure.Message = failure.Reading + ": " + failure.Message
		} else if t.step != nil {
			failure.Message = fmt.Sprintf("%s: %s", t.id, failure.Message)
		}
		s.giveUp(t, failure)
	default:
		j.mishaps[wire.FailedAttempts]++
		t.avoid = append(t.avoid, a.worker)
		if t.failures++; t.failures >= maxFailures {
			failure.Message = fmt.Sprintf("%s failed %d times, last on worker %s%s: %s",
				t.id, t.failures, a.worker.Name, t.reading(failure.Reading), failure.Message)
			s.giveUp(t, failure)
		}
	}
}

// reading words where in its input a task failed.
func (t *task) reading(place string) string {
	if t.id.Kind == wire.Map {
		place = cmp.Or(place, t.step.splits[t.id.Index].String())
	}
	if place == "" {
		return ""
	}
	return ", reading " + place
}

func (s *Scheduler) chargeLoss(t *task, reason string) {
	if t.state != dormant {
		t.job.mishaps[wire.LostAttempts]++
	}
	if t.losses++; t.losses >= maxLosses {
		s.giveUp(t, wire.Failure{Blame: wire.BlameNobody, Message: fmt.Sprintf("%s was lost %d times; the last time, %s", t.id, t.losses, reason)})
	}
}

func (s *Scheduler) giveUp(t *task, failure wire.Failure) {
	switch j := t.job; {
	case t.id.Kind == wire.Cleanup:
		t.setState(done) // the verdict stands, and only a hidden folder is left
	case j.publication != nil:
		failure.Message += fmt.Sprintf(" (the new output, and any that it was to replace, is kept in %s)", j.Scratch)
		fallthrough
	default:
		s.decide(j, wire.Failed, &failure)
	}
}

func (e Unfetched) apply(s *Scheduler) error {
	a, err := s.liveAttempt(e.Attempt)
	if err != nil {
		return err
	}
	for _, source := range e.Sources {
		s.discardMapOutput(a.task.job, source, a.worker, e.Reason)
	}
	return nil
}

// discardMapOutput takes a reader's word that an output cannot be had.
func (s *Scheduler) discardMapOutput(j *job, source wire.AttemptID, reader *worker, reason string) {
	t := j.task(source.Task)
	if t == nil || t.step != j.currentStep() || t.state != done || t.result.holder == nil || t.winner() != source {
		return // old news
	}
	holder := t.result.holder
	t.avoid = append(t.avoid, holder)
	s.loseMapOutput(t, fmt.Sprintf("worker %s could not get its output from worker %s: %s", reader.Name, holder.Name, reason))
}

func (s *Scheduler) loseMapOutput(t *task, reason string) {
	t.result.holder, t.step.asleep = nil, append(t.step.asleep, t)
	t.setState(dormant)
	s.chargeLoss(t, reason)
}

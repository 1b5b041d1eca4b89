package sim

import (
	"slices"
	"time"

	"mrw/master/scheduler"
	"mrw/wire"
)

// run is an attempt as its worker sees it.
type run struct {
	id     wire.AttemptID
	job    *job
	worker *worker
	slots  int
	over   bool

	// Work is in time on a healthy worker. A reducer does one lot to fetch and one to reduce.
	needed, done time.Duration
	updated      time.Duration
	fetching     bool
	read         wire.Digest
}

func (s *Sim) launch(w *worker, assigned *wire.Assignment) {
	r := &run{id: assigned.Attempt, job: s.jobs[assigned.Attempt.Job], worker: w, slots: assigned.Slots, updated: s.now}
	busy := 0
	for _, other := range w.runs {
		busy += other.slots
		s.require(other.id.Job != r.id.Job || other.id.Task != r.id.Task || other.id.Try < r.id.Try, "%s was launched twice", r.id)
	}
	s.require(busy+r.slots <= w.Slots, "%s has no slot for %s", w.Name, r.id)
	s.require(!r.id.Task.Kind.TakesSlot() || r.slots == max(r.job.Slots, 1), "%s has %d slots", r.id, r.slots)
	w.runs = append(w.runs, r)
	switch r.id.Task.Kind {
	case wire.Map:
		r.needed = s.jitter(r.job, r.job.MapTime)
	case wire.Reduce:
		r.needed = s.jitter(r.job, r.job.FetchTime)
		r.fetching = true
	case wire.Driver, wire.Cleanup:
	}
	s.proceedLater(r)
}

func (s *Sim) jitter(j *job, duration time.Duration) time.Duration {
	return time.Duration(float64(duration)*(1+j.Jitter*(2*s.random.Float64()-1))) + 1
}

func (s *Sim) proceedLater(r *run) {
	delay := s.config.ProgressEvery
	if r.done < r.needed {
		delay = min(delay, time.Duration(float64(r.needed-r.done)/r.worker.speed)+1)
	} else if !r.id.Task.Kind.TakesSlot() {
		delay = min(delay, 200*time.Millisecond)
	}
	s.After(delay, func() {
		if !r.over {
			s.proceed(r)
		}
		if !r.over {
			s.proceedLater(r)
		}
	})
}

func (s *Sim) proceed(r *run) {
	r.done = r.done + time.Duration(float64(s.now-r.updated)*r.worker.speed) + 1
	r.updated = s.now
	fraction := min(float64(r.done)/float64(max(r.needed, 1)), 1)
	switch kind := r.id.Task.Kind; {
	case kind == wire.Cleanup || kind == wire.Driver && s.drive(r):
		s.end(r, wire.Outcome{Attempt: r.id})
	case kind == wire.Driver:
	case r.fetching:
		s.fetch(r, fraction)
	case fraction < 1 && kind == wire.Reduce:
		s.sendToMaster(r.worker, scheduler.Progressed{Attempt: r.id, Fraction: wire.FetchShare + (1-wire.FetchShare)*fraction, Fetched: true})
	case fraction < 1:
		s.sendToMaster(r.worker, scheduler.Progressed{Attempt: r.id, Fraction: fraction})
	case kind == wire.Reduce || r.job.Steps[r.id.Task.Step].Reducers == 0:
		s.end(r, wire.Outcome{Attempt: r.id, Digest: r.read, Part: wire.Part{Path: wire.Path(r.id.String())}, Counters: wire.Counters{taskCounter: 1}})
	case r.worker.diskFull:
		s.fail(r, wire.Failure{Blame: wire.BlameWorker, Message: "the disk is full"})
	default:
		written := &output{digest: wire.Digest(r.id.Task.Index)}
		if r.job.Fickle {
			written.digest = wire.Digest(s.random.Uint64())
		}
		r.worker.outputs[r.id] = written
		s.end(r, mapOutcome(r.id, written.digest))
	}
}

func (s *Sim) end(r *run, outcome wire.Outcome) {
	if !r.over {
		r.over = true
		r.worker.runs = slices.DeleteFunc(r.worker.runs, func(other *run) bool { return other == r })
		s.sendToMaster(r.worker, scheduler.Finished(outcome))
	}
}

func (s *Sim) fail(r *run, failure wire.Failure) {
	s.end(r, wire.Outcome{Attempt: r.id, Failure: &failure})
}

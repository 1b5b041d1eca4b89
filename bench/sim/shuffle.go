package sim

import (
	"mrw/master/scheduler"
	"mrw/wire"
)

// view is a step's list of finished maps. Its reducers share one, or the model
// itself would grow with maps times reducers.
type view struct {
	cursor int
	newest []*wire.MapOutput // by map
	known  int

	// What a reducer would find if it read them all now.
	surveyedAt [2]int // the cursor and the count of upsets
	digest     wire.Digest
	unreadable []*wire.MapOutput
	reported   bool
}

func (s *Sim) look(r *run) *view {
	v := r.job.views[r.id.Task.Step]
	if v == nil {
		v = &view{newest: make([]*wire.MapOutput, r.job.Steps[r.id.Task.Step].Maps)}
		r.job.views[r.id.Task.Step] = v
	}
	for {
		news, err := s.master.MapOutputs(wire.MapOutputsQuery{Attempt: r.id, Cursor: v.cursor})
		if err != nil {
			return nil // it is about to be killed
		} else if len(news) == 0 {
			return v
		}
		for i := range news {
			if news[i].Gone {
				continue
			}
			if v.newest[news[i].Attempt.Task.Index] == nil {
				v.known++
			}
			v.newest[news[i].Attempt.Task.Index] = &news[i]
		}
		v.cursor += len(news)
	}
}

func (s *Sim) survey(v *view) {
	if at := [2]int{v.cursor, s.upsets}; at != v.surveyedAt {
		v.surveyedAt, v.digest, v.unreadable, v.reported = at, 0, nil, false
		for i, listed := range v.newest {
			holder := s.byID[listed.Worker]
			if held := holder.outputs[listed.Attempt]; held == nil || held.corrupt || holder.cutOff {
				v.unreadable = append(v.unreadable, listed)
			} else {
				v.digest += held.digest.Mix(i)
			}
		}
	}
}

func (s *Sim) fetch(r *run, fraction float64) {
	v := s.look(r)
	if v == nil {
		return
	}
	if v.known == len(v.newest) && fraction == 1 && s.readAll(r, v) {
		r.fetching = false
		r.read = v.digest
		r.needed = s.jitter(r.job, r.job.ReduceTime)
		r.done = 0
	} else if len(v.newest) > 0 {
		fraction = min(fraction, float64(v.known)/float64(len(v.newest)))
	}
	if !r.over {
		s.sendToMaster(r.worker, scheduler.Progressed{Attempt: r.id, Fraction: wire.FetchShare * fraction, Fetched: !r.fetching})
	}
}

// readAll reports whether the reducer can read every output, and complains if not.
func (s *Sim) readAll(r *run, v *view) bool {
	s.survey(v)
	complain := func(listed *wire.MapOutput, unreachable bool) bool {
		return s.tell(scheduler.Unfetched{Attempt: r.id, Sources: []wire.AttemptID{listed.Attempt}, Unreachable: unreachable}) == nil
	}
	if len(v.unreadable) > 0 && !v.reported {
		for _, listed := range v.unreadable {
			holder := s.byID[listed.Worker]
			if held := holder.outputs[listed.Attempt]; held != nil && held.corrupt && !holder.cutOff {
				delete(holder.outputs, listed.Attempt)
				s.fail(r, wire.Failure{Blame: wire.BlameMapOutput, Source: listed.Attempt})
				return false
			} else if !complain(listed, !holder.up || holder.cutOff) {
				return false
			}
		}
		v.reported = true
	}
	for i := 0; len(s.rifts) > 0 && i < len(v.newest); i++ {
		if listed := v.newest[i]; s.rifts[[2]*worker{r.worker, s.byID[listed.Worker]}] && complain(listed, true) {
			return false
		}
	}
	return len(v.unreadable) == 0 && !r.over
}

package scheduler

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"mrw/wire"
)

// A compiled-in job runs on the workers' own binaries, and two versions need not agree on what
// its tasks write. So at the first sign of an upgrade, a worker that still has the job's version
// ships its binary to the store. If none is left to do that, the job starts over.

// restartDelay gives a worker of the job's version time to come back.
const restartDelay = 15 * time.Second

// Restart starts a job over with another version of mrw. It keeps its output if only publishing is left.
type Restart struct {
	Version string `codec:"Version"`
	// No attempt from before has a later term, or that term and a later try.
	Term wire.Term `codec:"Term"`
	Try  int       `codec:"Try"`
}

func (r Restart) invalidates(a wire.AttemptID) bool {
	return a.Term < r.Term || a.Term == r.Term && a.Try <= r.Try
}

// Shipment is a worker's binary that is now in the store.
type Shipment struct {
	Platform wire.Platform `codec:"Platform"`
	Binary   wire.BinaryID `codec:"Binary"`
}

func (s *Scheduler) followUpgrade(j *job) {
	if j.Program == nil || j.Program.Version == "" || j.decision != nil {
		return
	}
	version := j.Program.Version
	if s.versions[version] > 0 {
		j.versionGoneSince = time.Time{}
	}
	switch {
	case len(s.versions) == 0 || len(s.versions) == 1 && s.versions[version] > 0 && version == wire.Version:
	case s.versions[version] > 0:
		s.orderShipments(j)
	default:
		s.restartIfVersionGone(j)
	}
}

func (j *job) lacksBinaryOf(w *worker) bool {
	return j.Program != nil && j.Program.Version != "" && j.Program.Version == w.Build.Version && !j.Program.Binaries[w.Build.Platform].Shipped
}

// orderShipments asks one worker of each platform to store its binary.
func (s *Scheduler) orderShipments(j *job) {
	if s.joins+s.departures == j.shipmentsOrderedAt {
		return
	}
	j.shipmentsOrderedAt = s.joins + s.departures
	holders := slices.DeleteFunc(slices.Clone(s.workerList), func(w *worker) bool { return !w.alive || !j.lacksBinaryOf(w) })
	for _, w := range holders {
		if !slices.ContainsFunc(holders, func(other *worker) bool { return other.shipping && other.Build.Platform == w.Build.Platform }) {
			s.send(w, wire.Command{Ship: true})
			w.shipping = true
		}
	}
}

func (e Shipped) apply(s *Scheduler) error {
	w := s.workers[wire.WorkerID(e)]
	w.shipping, s.needsScheduling = false, true
	for _, j := range s.active {
		if j.lacksBinaryOf(w) {
			s.record(Fact{Job: j.ID, Shipped: &Shipment{w.Build.Platform, w.Build.Binary}})
		}
	}
	return nil
}

func (j *job) addBinary(shipped Shipment) {
	program := wire.Program{Version: j.Program.Version, Binaries: map[wire.Platform]wire.Binary{}} // the log shares the old one
	maps.Copy(program.Binaries, j.Program.Binaries)
	program.Binaries[shipped.Platform] = wire.Binary{ID: shipped.Binary, Shipped: true}
	j.Program = &program
}

// restartIfVersionGone leaves alone a job that was submitted for other platforms, and never ran.
func (s *Scheduler) restartIfVersionGone(j *job) {
	if slices.ContainsFunc(s.workerList, func(w *worker) bool { return w.alive && j.hasBinaryFor(w) }) {
		j.versionGoneSince = time.Time{}
		return
	}
	i := slices.IndexFunc(s.workerList, func(w *worker) bool {
		_, wasMeantFor := j.Program.Binaries[w.Build.Platform]
		return w.alive && (wasMeantFor || len(j.steps) > 0 || j.restart.Version != "")
	})
	if i < 0 {
		return
	}
	if j.versionGoneSince = cmp.Or(j.versionGoneSince, s.now); !s.due(j.versionGoneSince.Add(restartDelay)) {
		return
	}
	restart := Restart{s.workerList[i].Build.Version, s.term, j.lastTry()}
	s.note(j, wire.EventRestarted, "no worker has mrw %s any more, so the job starts over with %s", j.Program.Version, restart.Version)
	s.record(Fact{Job: j.ID, Restarted: &restart})
	s.needsScheduling = true
}

func (j *job) startOver(restart Restart) {
	j.Program, j.restart = &wire.Program{Version: restart.Version}, restart
	j.versionGoneSince, j.shipmentsOrderedAt = time.Time{}, 0
	if j.publication == nil || j.open != nil {
		j.publication = nil
		j.steps, j.open, j.maxProgress, j.mostLost = nil, nil, jobProgress{}, nil
		j.values = values{} // the new version may compute or encode them differently
	}
}

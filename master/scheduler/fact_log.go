package scheduler

import (
	"maps"
	"slices"

	"mrw/wire"
)

// FactLog keeps the logged facts that still matter. The zero value is empty.
type FactLog struct {
	ended  []Fact
	order  []wire.JobID // of the others, by submission
	active map[wire.JobID][]Fact
	// These are kept apart, because only a job's last fault summary counts, and its attempts outlive it.
	faults      map[wire.JobID]*FaultSummary
	attempts    map[wire.JobID][]wire.AttemptRecord
	recordBytes int
}

// maxRecordBytes bounds the attempts in the history. Past it, the oldest jobs lose theirs.
const maxRecordBytes = 128 << 20

func sizeOfRecords(records []wire.AttemptRecord) (bytes int) {
	const fixed = 256
	for _, r := range records {
		bytes += fixed + len(r.Name) + len(r.Input) + len(r.Reason) + len(r.Detail) + len(r.LogTail) + len(r.FailedFile)
		for _, file := range r.InputFiles {
			bytes += len(file)
		}
	}
	return bytes
}

// Add takes the next fact of the log.
func (l *FactLog) Add(fact Fact) {
	if l.active == nil {
		l.active = map[wire.JobID][]Fact{}
		l.faults = map[wire.JobID]*FaultSummary{}
		l.attempts = map[wire.JobID][]wire.AttemptRecord{}
	}
	switch {
	case fact.Attempts != nil:
		l.attempts[fact.Job] = append(l.attempts[fact.Job], fact.Attempts...)
		l.recordBytes += sizeOfRecords(fact.Attempts)
		for i := 0; i < len(l.ended) && l.recordBytes > maxRecordBytes; i++ {
			l.dropAttempts(l.ended[i].Job)
		}
	case fact.Faults != nil:
		l.faults[fact.Job] = fact.Faults
	case fact.Ended != nil:
		l.ended = append(l.ended, fact)
		if len(l.ended) > MaxHistory {
			l.dropAttempts(l.ended[0].Job)
			l.ended = slices.Delete(l.ended, 0, 1)
		}
		l.order = without(l.order, fact.Job)
		delete(l.active, fact.Job)
		delete(l.faults, fact.Job)
	case fact.Submitted != nil:
		l.order = append(l.order, fact.Job)
		fallthrough
	default:
		l.active[fact.Job] = append(l.active[fact.Job], fact)
	}
}

func (l *FactLog) dropAttempts(job wire.JobID) {
	l.recordBytes -= sizeOfRecords(l.attempts[job])
	delete(l.attempts, job)
}

// Active reports whether a job has been submitted and has not ended.
func (l *FactLog) Active(job wire.JobID) bool { return l.active[job] != nil }

// NeedsBinary reports whether an active job has this binary.
func (l *FactLog) NeedsBinary(binary wire.BinaryID) bool {
	return slices.ContainsFunc(l.order, func(job wire.JobID) bool {
		program := l.active[job][0].Submitted.Job.Program
		return program != nil && slices.Contains(slices.Collect(maps.Values(program.Binaries)), wire.Binary{ID: binary, Shipped: true}) ||
			slices.ContainsFunc(l.active[job], func(fact Fact) bool { return fact.Shipped != nil && fact.Shipped.Binary == binary })
	})
}

// Attempts returns the records of a job's attempts, which must not be changed.
func (l *FactLog) Attempts(job wire.JobID) []wire.AttemptRecord { return slices.Clip(l.attempts[job]) }

// History returns the facts of the jobs that have ended.
func (l *FactLog) History() (facts []Fact) {
	for _, fact := range l.ended {
		facts = l.withAttempts(append(facts, fact), fact.Job)
	}
	return facts
}

// Facts returns facts that have the same effect as the whole log.
func (l *FactLog) Facts() []Fact {
	facts := l.History()
	for _, job := range l.order {
		facts = l.withAttempts(append(facts, l.active[job]...), job)
		if l.faults[job] != nil {
			facts = append(facts, Fact{Job: job, Faults: l.faults[job]})
		}
	}
	return facts
}

func (l *FactLog) withAttempts(facts []Fact, job wire.JobID) []Fact {
	for records := range slices.Chunk(l.attempts[job], recordsPerPage) {
		facts = append(facts, Fact{Job: job, Attempts: records})
	}
	return facts
}

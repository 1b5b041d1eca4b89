package master

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"mrw/internal/nodedir"
	"mrw/master/scheduler"
	"mrw/wire"
)

// The folder testdata/v2 is that of a master that was killed while jobs ran, with a backup taken just before. Its log has
// a snapshot, and entries after it. The file contents.txt says what they hold. The backup lacks the running jobs.
func sampleContents(t *testing.T) string {
	t.Helper()
	want, err := os.ReadFile("testdata/v2/contents.txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(want)
}

func openSampleLog(t *testing.T) *storage {
	t.Helper()
	folder := &nodedir.Dir{Path: t.TempDir()}
	if err := os.CopyFS(folder.Path, os.DirFS("testdata/v2")); err != nil {
		t.Fatal(err)
	}
	s, err := openStorage(folder, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.close)
	return s
}

func TestVersion2LogOpens(t *testing.T) {
	s, read := openSampleLog(t), newState()
	_, nowhere := raft.NewInmemTransport("")
	err := raft.RecoverCluster(s.raftConfig(), read, s.logs, s.stable, s.snapshots, nowhere, s.alone()) // which replays the log
	if err = cmp.Or(read.damage(), err); err != nil {
		t.Fatal(err)
	}
	if got := describeState(read); got != sampleContents(t) {
		t.Errorf("it holds:\n%s", got)
	}
}

// The sample's last job was one map, which was divided. A leader that takes over before it publishes must find it done.
func TestVersion2LogHasADividedTask(t *testing.T) {
	const job = "job-szyeb2glou7o"
	s := openSampleLog(t)
	var facts []scheduler.Fact
	var record raft.Log
	for index := uint64(1); s.logs.GetLog(index, &record) == nil; index++ {
		if e, err := decodeEntry(record.Data); err == nil { // raft's own entries are not ours to decode
			facts = append(facts, slices.DeleteFunc(e.Facts, func(f scheduler.Fact) bool { return f.Job != job })...)
		}
	}
	stepDone := slices.IndexFunc(facts, func(f scheduler.Fact) bool { return f.StepDone != nil })
	if stepDone < 0 || !slices.ContainsFunc(facts, func(f scheduler.Fact) bool { return f.Divided != nil }) {
		t.Fatalf("the job's %d facts lack a division or the end of its step", len(facts))
	}
	status, err := scheduler.Restore(100, time.Time{}, facts[:stepDone]).Status(time.Time{}, job)
	if err != nil || status.Steps[0].Maps.Done != 1 || status.Counters[wire.MapInputRecords] != 60 {
		t.Errorf("status %+v, %v", status, err)
	}
}

func TestBackupOfVersion2IsRead(t *testing.T) {
	data, err := os.ReadFile("testdata/v2/backup")
	if err != nil {
		t.Fatal(err)
	}
	backup, err := ReadBackup(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	want := slices.DeleteFunc(strings.SplitAfter(sampleContents(t), "\n"), func(line string) bool { return strings.HasPrefix(line, "running ") })
	if got := describeState(backup.state); got != strings.Join(want, "") {
		t.Errorf("it holds:\n%s", got)
	}
}

func describeState(s *state) string {
	var text strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	clock := func(moment time.Time) string { return moment.UTC().Format(time.TimeOnly) }
	for e := range s.ns.Image().Entries() {
		switch {
		case e.Trashed != nil:
			say("trash %d has that as %s, removed by %s@%s at %s", e.Trashed.ID, e.Trashed.Path, e.Trashed.Name, e.Trashed.Host, clock(e.Trashed.Time))
		case e.File == nil:
			say("folder %s at %s", e.Name, clock(time.Unix(0, e.Modified)))
		default:
			say("file %s: %d bytes, %d replicas, upload %d", e.Name, e.File.Size, e.File.Replicas, e.File.ID.Serial)
			for _, extent := range e.File.Extents {
				say("  from offset %d: %d bytes of upload %d", extent.Offset, extent.Size, extent.Upload.Serial)
			}
		}
	}
	for _, w := range s.workers.list() {
		say("worker %s in %s at %s: %d slots, drained %v, in maintenance %v", w.Name, w.Rack, w.Address, w.Slots, w.Drained, w.inMaintenance())
	}
	facts := s.facts()
	jobs := scheduler.Restore(100, time.Time{}, facts)
	for _, job := range jobs.Jobs(time.Time{}) {
		job, _ = jobs.Status(time.Time{}, job.ID)
		say("%s %s %q (%s) of %s in %s: output %s, printed %q, records %d", job.State, job.ID, job.Name, job.Job, job.Submitter.Name, job.Queue,
			job.Output, job.Printed, job.Counters[wire.MapInputRecords])
		for _, step := range job.Steps {
			say("%s %s has done %d of %d maps and %d of %d reduces", job.State, job.ID, step.Maps.Done, step.Maps.Total, step.Reduces.Done, step.Reduces.Total)
		}
	}
	for _, fact := range facts {
		switch {
		case fact.Submitted != nil && fact.Submitted.Job.Options.Together > 0:
			say("running %s starts %d tasks together", fact.Job, fact.Submitted.Job.Options.Together)
		case fact.Value != nil && fact.Value.Key.Kind != wire.VariablesValue:
			say("running %s has the %s value %q", fact.Job, fact.Value.Key.Kind, fact.Value.Data)
		case fact.Pinned != nil:
			say("running %s has pinned %d files", fact.Job, len(fact.Pinned.Files))
		}
	}
	return text.String()
}

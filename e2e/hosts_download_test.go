package e2e

import (
	"path/filepath"
	"testing"
)

func TestALaterRunRemovesTheDownloadOfAKilledRunOnHosts(t *testing.T) {
	u := newUser(t)
	u.useSSH()
	u.writeHosts("a slots=1")
	downloads := func() []string { return must(filepath.Glob(u.path(".mrw-job-*/file-0"))) }
	// The task leaves what a download that has just begun would.
	const begin = `mkdir "$0/.mrw-$MRW_JOB" && echo part >"$0/.mrw-$MRW_JOB/file-0" && exec sleep 600`
	run := u.start("run", "exec", "--hosts", "hosts", "--tasks", "1", "--output", "out", "--", "sh", "-c", begin, u.dir)
	u.eventually("the download has begun", func() bool { return len(downloads()) == 1 })
	u.check(run.Process.Kill())
	u.await(run, -1)
	u.eventually("the host has removed its folders", func() bool { return tree(u.path("far/tmp")) == "" })

	u.eventually("a later run has removed the download", func() bool {
		u.mrw("run", "pi", "1", "1")
		return len(downloads()) == 0
	})
}

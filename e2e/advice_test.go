package e2e

import (
	"bytes"
	"compress/gzip"
	"strings"
	"syscall"
	"testing"
)

func TestCompressedStandardInputGetsAdviceThatCanBeFollowed(t *testing.T) {
	u := newUser(t)
	var compressed bytes.Buffer
	u.check(gzip.NewWriter(&compressed).Close())
	run := u.prepare("run", "wordcount", "-", "out")
	run.Stdin = &compressed
	u.check(run.Start())
	u.mentions(u.await(run, 1).stderr.String(), "gzip-compressed", "decompress it first if it comes from a pipe")
}

func TestHadoopsCommandsMentionStandaloneModeIfTheMasterIsDown(t *testing.T) {
	u := newUser(t)
	master := u.cluster(0).Master
	master.Signal(syscall.SIGKILL)
	<-master.Exited()
	hadoop := u.as("hadoop")
	for command, status := range map[string]int{"fs -ls in": 1, "jar examples.jar wordcount in out": 5} {
		u.mentions(hadoop.fails(status, strings.Fields(command)...), "-fs file:/// or -jt local")
	}
	if complaint := hadoop.fails(1, "job", "-list"); strings.Contains(complaint, "-jt local") {
		t.Errorf("a command that has no standalone mode says: %s", complaint)
	}
}

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"mrw/wire"
)

// buildVersion builds an mrw that differs from this one only in its version.
func (u *user) buildVersion(version string) string {
	u.Helper()
	u.compile(exec.Command("go", "build", "-ldflags", "-X mrw/wire.Version="+version, "-o", u.path("newer"), "../cmd/mrw"))
	return u.path("newer")
}

func TestCompiledInJobOutlastsAnUpgradeOfEveryWorker(t *testing.T) {
	builder := newUser(t)
	newer := builder.buildVersion("99.0.0")
	for name, overlap := range map[string]bool{"one after another": true, "all at once": false} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			c := u.cluster(1)
			u.write("in/1", "first\n")
			u.write("in/2", "second\n")
			script := fmt.Sprintf("read line; echo $line >>%s; until [ $line = first -o -e %s ]; do sleep 0.1; done; echo $line", u.path("started"), u.path("gate"))
			id := u.detach("streaming", "-input", u.url("in"), "-output", u.url("out"), "-mapper", "sh -c '"+script+"'", "-numReduceTasks", "0", "--split-size", "8", "--no-backups")
			u.eventually("the second map runs", func() bool { return u.read("started") == "first\nsecond\n" })
			if !overlap {
				c.Workers[0].Kill()
				u.check(c.AwaitWorker(u.Context(), c.Workers[0], wire.Lost))
			}
			upgraded := u.prepare("join", string(c.Master.Address), "--listen", "127.0.0.1:0", "--slots", "1", "--memory", "64MiB")
			upgraded.Path = newer
			u.check(upgraded.Start())
			if overlap {
				u.awaitSaying(upgraded, "joined")
				u.eventually("the old worker has stored its binary", func() bool { return strings.Contains(c.Workers[0].Log(), "this binary is stored") })
				u.check(c.AwaitRedundancy(u.Context()))
				c.Workers[0].Kill()
			}
			u.write("gate", "")
			startedOver := strings.Contains(fmt.Sprint(u.job("wait", id).Events), "starts over with 99.0.0")
			if reran := strings.Count(u.read("started"), "first") > 1; u.output("out") != "first\t\nsecond\t\n" || reran == overlap || startedOver == overlap {
				t.Errorf("output %q, after the maps %q; started over: %v", u.output("out"), u.read("started"), startedOver)
			}
			u.terminate(upgraded)
		})
	}
}

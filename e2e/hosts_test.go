package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mrw/internal/pidfile"
	"mrw/wire"
)

// useSSH gives the user a stand-in for ssh, whose hosts share the home "far".
func (u *user) useSSH() {
	u.write("far/commands", "")
	u.env = append(u.env, "FAR_HOME="+u.path("far"), "PATH="+must(filepath.Abs("testdata/ssh"))+":"+os.Getenv("PATH"))
	u.Cleanup(func() {
		for _, name := range must(filepath.Glob(u.path("far/.mrw/hosts/*/*.pid"))) {
			if log := must(os.ReadFile(strings.TrimSuffix(name, "pid") + "log")); u.Failed() || strings.Contains(string(log), "DATA RACE") {
				u.Errorf("log beside %s:\n%s", name, log)
			}
			u.check(pidfile.Signal(name, os.Kill))
			u.eventually("the node has ended", func() bool { return must(pidfile.Holder(name)) == 0 })
		}
	})
}

// writeHosts keeps every node on loopback.
func (u *user) writeHosts(lines ...string) {
	u.write("hosts", strings.Join(append(lines, ""), " listen=127.0.0.1 port=0 master-port=0 memory=128MiB\n"))
}

func (u *user) pidOf(host, role string) int {
	return must(pidfile.Holder(u.path("far/.mrw/hosts/" + host + "/" + role + ".pid")))
}

func TestUpStartsChangesAndUpgradesOneCluster(t *testing.T) {
	u := newUser(t)
	u.useSSH()
	u.write("far/off.off", "")
	u.writeHosts("off", "a")
	u.mentions(u.fails(1, "up", "hosts"), "off: ssh: connect to host off", "no node has been started")

	const odd = `$(touch owned); --help`
	u.writeHosts("me@a slots=1", "b slots=1 rack='"+odd+"'", "off", "sun")
	u.mentions(u.fails(1, "up", "hosts"), "sun: it is sunos/sun4v", "2 of 4 hosts failed: off, sun")
	u.write("in", "kept\n")
	u.mrw("fs", "put", "in", "/kept")
	token := u.read("far/.mrw/hosts/a/master/token")
	if mode := must(os.Stat(u.path("far/.mrw/hosts/b/token"))).Mode(); mode != 0o600 || u.read("far/.mrw/hosts/b/token") != token {
		t.Errorf("the worker's token has the mode %v, or is not the master's", mode)
	}

	// Another machine, with the lines in another order, adopts the cluster. A line that would leave blocks behind is refused.
	u.env = append(u.env, "HOME="+u.TempDir())
	master, worker := u.pidOf("a", "master"), u.pidOf("a", "worker")
	u.writeHosts("b slots=2 rack='"+odd+"'", "a slots=1")
	u.mentions(u.mrw("up", "hosts"), "a: master unchanged", "a: worker unchanged", "b: worker restarted with new options")
	workers := decode[[]wire.WorkerStatus](u, u.mrw("workers", "--json"))
	if !slices.ContainsFunc(workers, func(w wire.WorkerStatus) bool { return w.Rack == odd && w.Slots == 2 && w.State == wire.Alive }) || len(workers) != 2 {
		t.Errorf("the workers are %+v", workers)
	}
	u.writeHosts("b slots=4096", "a dir=~/elsewhere")
	u.mentions(u.fails(1, "up", "hosts"), "a: its worker has blocks in", "b: its worker has exited", "is too little", "it runs as before")
	if u.pidOf("a", "master") != master || u.pidOf("a", "worker") != worker || u.pidOf("b", "worker") == 0 {
		t.Error("a node that was to stay as it is has not")
	}

	u.check(exec.Command("sh", "-c", `cp "$0" "$1" && echo >>"$1"`, u.program, u.path("newer")).Run())
	u.program = u.path("newer")
	u.writeHosts("a slots=1", "b slots=1")
	var order []string
	for line := range strings.Lines(u.mrw("up", "hosts")) {
		order = append(order, strings.Split(line, ",")[0])
	}
	if got := fmt.Sprint(order); got != "[a: master upgraded a: worker upgraded b: worker upgraded]" || len(must(os.ReadDir(u.path("far/.mrw/bin")))) != 1 {
		t.Errorf("the upgrade did %s, and left %s", got, tree(u.path("far/.mrw/bin")))
	}

	// After a crash, the number in a pid file may be that of any process.
	u.mentions(u.mrw("down", "hosts"), "a: master stopped", "a: worker stopped", "b: worker stopped")
	u.write("far/.mrw/hosts/b/worker.pid", fmt.Sprintln(os.Getpid()))
	u.mentions(u.mrw("down", "hosts"), "b: worker not running")
	u.mrw("up", "hosts")
	if u.mrw("fs", "cat", "/kept") != "kept\n" || u.read("far/.mrw/hosts/a/master/token") != token {
		t.Error("the cluster is not the one that was first started")
	}
	if strings.Contains(u.read("far/commands"), strings.TrimSpace(token)) || strings.Contains(tree(u.dir), "owned") {
		t.Error("the token was in a command line, or a value was run as a command")
	}
}

func TestUpBringsBackAClusterFromABackup(t *testing.T) {
	u := newUser(t)
	u.useSSH()
	u.writeHosts("a master worker slots=1", "b master worker slots=1")
	u.mrw("up", "hosts")
	u.write("in", "kept\n")
	u.mrw("fs", "put", "in", "/kept")
	u.mrw("master", "backup", "saved")
	u.mrw("down", "hosts")
	for _, host := range []string{"a", "b"} {
		u.check(os.RemoveAll(u.path("far/.mrw/hosts/" + host + "/master")))
	}

	u.mrw("master", "restore", "saved", "--dir", "far/.mrw/hosts/a/master", "--token-file", "far/.mrw/hosts/a/token")
	up := u.mrw("up", "hosts")
	u.mentions(up, "a: master started", "b: master started", "a: worker started", "b: worker started")
	if strings.Count(up, "\n") != 4 {
		t.Errorf("a node was reported twice:\n%s", up)
	}
	u.mustRead("/kept", "kept\n")
}

func TestRunOnHostsLeavesNothingBehind(t *testing.T) {
	u := newUser(t)
	u.useSSH()
	u.write("far/off.off", "")
	u.writeHosts("off", "a slots=1", "b slots=1")
	u.write("in", "to be or not to be\n")
	run := u.await(u.start("run", "wordcount", "in", "out", "--hosts", "hosts", "--reducers", "1"), 0)
	u.mentions(run.stderr.String(), "going on without off")
	if left := tree(u.path("far/tmp")); u.output("out") != "be\t2\nnot\t1\nor\t1\nto\t2\n" || left != "" {
		t.Errorf("the output is %q, and the hosts still have %q", u.output("out"), left)
	}

	u.write("in", "stall "+u.path("pids")+"\n")
	run = u.start("run", "obey", "in", u.url("shared/out"), "--hosts", "hosts", "--no-backups")
	pids := u.awaitPIDs()
	if tree(u.path("far/tmp")) == "" {
		t.Fatal("the hosts have no folders to remove")
	}
	u.check(run.Process.Kill())
	u.await(run, -1)
	u.awaitGone(pids)
	u.eventually("the hosts have removed their folders", func() bool { return tree(u.path("far/tmp")) == "" })

	u.env = append(u.env, "SLURM_JOB_ID=")
	u.mentions(u.fails(2, "run", "wordcount", "in", "out2", "--slurm"), "needs an allocation")
}

package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"mrw/bench/daemons"
	"mrw/internal/nodedir"
	"mrw/wire"
)

func TestTheLastMasterRecovers(t *testing.T) {
	u := newUser(t)
	c := u.threeMasters(1)
	content := u.noise("file", 100)
	u.mrw("fs", "put", "file", "/file")
	survivor, former := u.leader(c)
	u.mentions(u.fails(1, "master", "recover", "--dir", survivor.Dir), "in use")
	for _, m := range former {
		u.awaitPeer(m, survivor)
		u.awaitPeer(survivor, m)
	}
	survivor.Kill()
	former[0].Kill()
	before := tree(survivor.Dir + "/snapshots")
	u.mentions(u.fails(1, "master", "recover", "--dir", survivor.Dir), "still has a master", string(former[1].Address))
	if after := tree(survivor.Dir + "/snapshots"); after != before {
		t.Errorf("a refused recovery changed the snapshots from %q to %q", before, after)
	}
	former[1].Kill()
	u.mrw("master", "recover", "--dir", survivor.Dir)
	u.check(survivor.Start())
	u.check(c.AwaitWorker(u.Context(), c.Workers[0], wire.Alive))
	u.mustRead("/file", content)
	u.mentions(u.fails(1, "master", "--dir", former[0].Dir, "--listen", "127.0.0.1:0", "--join", string(survivor.Address)), "no longer has")

	for _, m := range former {
		u.mentions(u.fails(1, "master", "--dir", m.Dir, "--listen", "127.0.0.1:0"), "have replaced this one")
	}
	newcomer := u.start("master", "--dir", "new", "--listen", "127.0.0.1:0", "--join", string(c.Workers[0].Address))
	u.awaitSaying(newcomer, "The master is up")
	u.terminate(newcomer)
}

func TestBackupIsRestoredAtAnotherAddress(t *testing.T) {
	u := newUser(t)
	c := u.cluster(1)
	w := c.Workers[0]
	u.write("text", "a b a\n")
	counted := u.job("submit", "wordcount", "text", "mrw:///counts")
	u.awaitPeer(c.Master, w)
	put := u.prepare("fs", "put", "-", "/during", "--block-size", "1MB")
	stdin := must(put.StdinPipe())
	u.check(put.Start())
	must(stdin.Write(make([]byte, 200_000)))
	u.mrw("master", "backup", "saved")
	stdin.Close()
	u.await(put, 0)
	u.mrw("fs", "put", "text", "/after")
	u.mentions(u.fails(1, "master", "backup", "saved"), "exists")
	if mode := must(os.Stat(u.path("saved"))).Mode(); mode != 0o600 {
		t.Errorf("the backup has mode %v", mode)
	}

	c.Master.Kill()
	u.mentions(u.fails(1, "master", "restore", "saved", "--dir", c.Master.Dir), "empty --dir")
	u.check(os.RemoveAll(c.Master.Dir))
	saved := u.read("saved")
	for name, content := range map[string]string{"short": saved[:len(saved)-3], "flipped": saved[:60] + string(^saved[60]) + saved[61:], "empty": "", "text": "a\n"} {
		u.write(name, content)
		u.mentions(u.fails(1, "master", "restore", name, "--dir", c.Master.Dir), name+": ", "backup")
	}
	u.mrw("master", "restore", "saved", "--dir", c.Master.Dir)
	u.check(c.Master.Move(u.Context()))
	u.env = append(u.env, "MRW_MASTER="+string(c.Master.Address))
	u.eventually("the worker has found the master", func() bool { return strings.Contains(u.mrw("workers"), "alive") })
	u.mustRead("/counts", "a\t2\nb\t1\n")
	u.mentions(u.mrw("status", string(counted.ID), "--attempts"), "reduce-0.", "succeeded")

	u.mrw("fs", "rm", "-r", "--skip-trash", "/counts")
	u.eventually("only the newer blocks are left", func() bool { return len(blockFiles(w)) == 2 && u.health().Foreign == 2 })
	u.mentions(u.await(u.start("master", "release-blocks"), 0).stderr.String(), "2 replicas")
	u.eventually("they are gone", func() bool { return len(blockFiles(w)) == 0 && u.health().Foreign == 0 })

	u.awaitPeer(w, c.Master)
	w.Kill()
	u.check(w.Start()) // with the old address on its command line
	u.eventually("the worker has found the master again", func() bool { return strings.Count(w.Log(), "msg=joined") == 3 })
}

// backUpAndRestore returns a cluster with a file that is newer than its backup, and how to start the restored master.
func (u *user) backUpAndRestore() (c *daemons.Cluster, later string, runCopy []string) {
	u.Helper()
	c = u.cluster(1)
	u.awaitPeer(c.Master, c.Workers[0])
	later = u.noise("file", 100)
	u.mrw("master", "backup", "saved")
	u.mrw("fs", "put", "file", "/later")
	u.mentions(u.await(u.start("master", "restore", "saved", "--dir", "copy"), 0).stderr.String(), "will not replace it")
	return c, later, []string{"master", "--dir", "copy", "--listen", "127.0.0.1:0"}
}

func TestARestoredMasterReplacesTheFormerOne(t *testing.T) {
	u := newUser(t)
	c, later, runCopy := u.backUpAndRestore()
	former, w := c.Master, c.Workers[0]
	joins := func() int { return strings.Count(w.Log(), "msg=joined") }
	former.Kill()
	u.mentions(u.fails(1, runCopy...), "has not replaced", "mrw master recover") // it was restored beside a live master
	u.mrw("master", "recover", "--dir", "copy")
	successor := u.start(runCopy...)
	u.eventually("the worker obeys the copy", func() bool { return joins() == 2 })
	address := must(nodedir.Address(u.path("copy")))
	u.eventually("the worker remembers it", func() bool { return slices.Contains(nodedir.Peers(w.Dir), address) })
	u.terminate(successor)
	defer daemons.ReservePort(address)()

	// Only the worker's disk knows of the copy now, and its command line names the former master.
	w.Kill()
	u.check(errors.Join(former.Start(), w.Start()))
	u.eventually("the worker passes it over", func() bool { return strings.Contains(w.Log(), "from before a restore") })
	former.Kill()
	successor = u.start("master", "--dir", "copy", "--listen", string(address))
	u.eventually("the worker has found the copy", func() bool { return joins() == 3 })

	u.check(former.Start())
	<-former.Exited()
	u.mentions(former.Log(), "have replaced this one")
	u.terminate(successor)
	w.Kill()
	u.mentions(u.fails(1, "master", "--dir", former.Dir, "--listen", "127.0.0.1:0"), "have replaced this one")

	u.mrw("master", "recover", "--dir", former.Dir)
	u.check(errors.Join(former.Start(), w.Start()))
	u.check(c.AwaitWorker(u.Context(), w, wire.Alive))
	u.mustRead("/later", later)
	u.mentions(u.fails(1, runCopy...), "have replaced this one")
}

func TestARehearsedRestoreLeavesTheClusterAlone(t *testing.T) {
	u := newUser(t)
	c, later, runCopy := u.backUpAndRestore()
	u.mentions(u.fails(1, runCopy...), "still has a master", string(c.Master.Address))
	u.mrw("master", "new-token", "--dir", "copy")
	rehearsal := u.start(runCopy...)
	u.awaitSaying(rehearsal, "The master is up")
	u.mustRead("/later", later)
	u.terminate(rehearsal)
}

// restoreOutOfReach stops every node, and restores a backup that lacks the file /later into the folder "copy".
func (u *user) restoreOutOfReach() (c *daemons.Cluster, later string) {
	u.Helper()
	c, later, _ = u.backUpAndRestore()
	c.Workers[0].Kill()
	c.Master.Kill()
	u.check(os.RemoveAll(u.path("copy")))
	u.mrw("master", "restore", "saved", "--dir", "copy")
	return c, later
}

func (u *user) startCopy(address wire.Address) *command {
	u.Helper()
	master := u.start("master", "--dir", "copy", "--listen", string(address))
	u.awaitSaying(master, "The master is up")
	return master
}

func TestACopyThatWasStartedOutOfReachNeverReplacesTheMasters(t *testing.T) {
	u := newUser(t)
	c, later := u.restoreOutOfReach()
	address, w := c.Master.Address, c.Workers[0]
	copied := u.startCopy(address)
	itsWorker := u.start("join", string(address), "--dir", "worker", "--name", "new", "--listen", "127.0.0.1:0")
	u.awaitSaying(itsWorker, "msg=joined")
	u.mentions(u.fails(1, "master", "--join", string(address), "--dir", "second", "--listen", "127.0.0.1:0"), "takes no other masters")
	u.terminate(copied)

	// Even at the master's own address, a second run refuses the worker that comes to it.
	copied = u.startCopy(address)
	u.check(w.Start())
	u.eventually("the worker is refused", func() bool { return strings.Contains(w.Log(), "has not replaced the cluster's masters") })
	u.terminate(copied)

	// The worker that it has taken on does not depose the real master either.
	u.check(c.Master.Start())
	u.check(c.AwaitWorker(u.Context(), w, wire.Alive))
	u.check(c.AwaitWorker(u.Context(), &daemons.Daemon{Name: "new"}, wire.Alive))
	u.terminate(itsWorker)

	c.Master.Kill()
	u.mentions(u.fails(1, "master", "--dir", "copy", "--listen", "127.0.0.1:0"), "has not replaced", "mrw master recover")
	u.check(c.Master.Start())
	u.check(c.AwaitWorker(u.Context(), w, wire.Alive))
	u.mustRead("/later", later)
}

func TestARefusedStartIsACopysFirstRun(t *testing.T) {
	u := newUser(t)
	c, later := u.restoreOutOfReach()
	w, runCopy := c.Workers[0], []string{"master", "--dir", "copy", "--listen", "127.0.0.1:0"}
	u.check(errors.Join(c.Master.Start(), w.Start()))
	u.check(c.AwaitWorker(u.Context(), w, wire.Alive))
	u.mentions(u.fails(1, append(runCopy, "--join", string(c.Master.Address))...), "no longer has")
	if saved := u.read("copy/master.json"); !strings.Contains(saved, "isolated") {
		t.Fatalf("the copy may still replace the master: %s", saved)
	}
	u.mustRead("/later", later)
}

func TestACopyOfALiveMastersFolderIsNotRecovered(t *testing.T) {
	u := newUser(t)
	c := u.cluster(1)
	u.awaitPeer(c.Master, c.Workers[0])
	c.Master.Kill()
	u.check(os.CopyFS(u.path("copy"), os.DirFS(c.Master.Dir)))
	u.check(c.Master.Start())
	u.check(c.AwaitWorker(u.Context(), c.Workers[0], wire.Alive))
	u.mentions(u.fails(1, "master", "recover", "--dir", "copy"), "still has a master", string(c.Master.Address))
}

func TestARestoredMasterThatStartsBeforeItsWorkersReplacesTheFormerOne(t *testing.T) {
	u := newUser(t)
	c, _ := u.restoreOutOfReach()
	w := c.Workers[0]
	// The worker has seen a later restore than the backup has, on a machine whose clock was far ahead.
	saved := decode[map[string]json.RawMessage](u, string(must(os.ReadFile(w.Dir+"/worker.json"))))
	saved["generation"] = json.RawMessage("4102444800000")
	u.check(os.WriteFile(w.Dir+"/worker.json", must(json.Marshal(saved)), 0o600))

	copied := u.startCopy(c.Master.Address)
	u.check(w.Start())
	u.awaitSaying(copied, "has replaced the former masters")
	u.check(c.AwaitWorker(u.Context(), w, wire.Alive))
	u.terminate(copied)
	copied = u.startCopy(c.Master.Address)
	u.check(c.AwaitWorker(u.Context(), w, wire.Alive))
	u.mentions(u.fails(1, "master", "--dir", c.Master.Dir, "--listen", "127.0.0.1:0"), "have replaced this one")
	u.terminate(copied)
}

func TestACopyThatIsCalledWhileTheMasterIsBackStops(t *testing.T) {
	u := newUser(t)
	c, later := u.restoreOutOfReach()
	w := c.Workers[0]
	u.check(os.Remove(u.path("copy/peers"))) // as if every node had moved since the backup
	copied := u.startCopy("127.0.0.1:0")
	u.check(c.Master.Start())
	must(c.Leader(u.Context()))
	misdirected := u.start("join", string(must(nodedir.Address(u.path("copy")))), "--dir", w.Dir, "--name", w.Name, "--listen", "127.0.0.1:0")
	u.mentions(u.await(copied, 1).stderr.String(), "still has a master")
	u.awaitSaying(misdirected, "msg=joined") // the master that it remembers
	u.mustRead("/later", later)
	u.terminate(misdirected)
}

func TestACopysOwnWorkerDoesNotLetItReplaceTheMasters(t *testing.T) {
	u := newUser(t)
	u.restoreOutOfReach()
	copied := u.startCopy("127.0.0.1:0")
	address := must(nodedir.Address(u.path("copy")))
	itsWorker := u.start("join", string(address), "--dir", "worker", "--listen", "127.0.0.1:0")
	u.eventually("the copy remembers its worker", func() bool {
		worker, err := nodedir.Address(u.path("worker"))
		return err == nil && slices.Contains(nodedir.Peers(u.path("copy")), worker)
	})
	u.terminate(copied)
	defer daemons.ReservePort(address)()
	u.mrw("master", "recover", "--dir", "copy")
	copied = u.startCopy(address)
	u.eventually("its worker is back", func() bool { return strings.Count(itsWorker.stderr.String(), "msg=joined") == 2 })
	u.terminate(itsWorker, copied)
	u.mentions(u.read("copy/master.json"), "isolated")
}

package e2e

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"testing"

	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/wire/transport"
)

// spareAddress is on a host of its own in 127/8, so that no other test takes its port meanwhile.
func spareAddress() string {
	listener := must(net.Listen("tcp", fmt.Sprintf("127.%d.%d.%d:0", 1+rand.N(250), rand.N(250), 1+rand.N(250))))
	defer listener.Close()
	return listener.Addr().String()
}

func TestPeersFoundOneClusterAndNeverASecond(t *testing.T) {
	u := newUser(t)
	peers := []string{spareAddress(), spareAddress(), spareAddress()}
	list := strings.Join(peers, ",")
	u.env = append(u.env, "MRW_TOKEN="+string(transport.NewToken()), "MRW_MASTER="+list)
	start := func(i int) *command {
		return u.start("master", "--peers", list, "--listen", peers[i], "--dir", fmt.Sprint("m", i))
	}
	awaitProbe := func(args ...string) {
		u.eventually(fmt.Sprint("a probe passes: ", args), func() bool { return u.prepare(append([]string{"probe"}, args...)...).Run() == nil })
	}
	u.mentions(u.fails(2, "master", "--peers", list), "this master's own address")
	u.fails(1, "probe", peers[0])

	first, second := start(0), start(1)
	u.awaitSaying(first, "cannot reach "+peers[2])
	awaitProbe(peers[1])
	u.mentions(u.fails(1, "probe", "--ready", "--timeout", "1m", peers[0]), "waiting for its peers")
	third := start(2)
	for _, peer := range peers {
		awaitProbe("--ready", peer)
	}
	if masters := decode[[]wire.MasterStatus](u, u.mrw("masters", "--json")); len(masters) != 3 {
		t.Fatalf("the masters are %v", masters)
	}
	u.mrw("fs", "mkdir", "/kept")

	u.terminate(first, second, third)
	u.check(os.RemoveAll(u.path("m0")))
	first = start(0)
	u.awaitSaying(first, "cannot reach "+peers[1])
	u.terminate(first)
	second, third = start(1), start(2)
	awaitProbe("--ready", peers[1])
	awaitProbe("--ready", peers[2])
	u.mentions(u.await(start(0), 1).stderr.String(), "mrw masters remove "+peers[0])
	u.mrw("masters", "remove", peers[0])
	first = start(0)
	awaitProbe("--ready", peers[0])
	u.mentions(u.mrw("fs", "ls", "/", "--master", peers[0]), "kept")
	u.terminate(first, second, third)
}

func TestWorkerWithoutAMasterIsAliveAndNotReady(t *testing.T) {
	u := newUser(t)
	c := u.cluster(1)
	worker := string(c.Workers[0].Address)
	ready := func() bool { return u.prepare("probe", "--ready", "--timeout", "1m", worker).Run() == nil }
	u.eventually("the worker is ready", ready)
	c.Master.Kill()
	u.eventually("the worker is not ready", func() bool { return !ready() })
	u.mentions(u.fails(1, "probe", "--ready", "--timeout", "1m", worker), "no session")
	u.mrw("probe", "--timeout", "1m", worker)
}

// Workers on one machine have no link to measure, so only this test and scripts/check-network see a measurement.
func TestWorkerMeasuresALink(t *testing.T) {
	u := newUser(t)
	c := u.cluster(2)
	workers := decode[[]wire.WorkerStatus](u, u.mrw("workers", "--json"))
	leader := rpc.NewClient(c.Token, c.Master.Address)
	defer leader.Close()
	u.eventually("some bytes arrive", func() bool {
		speed, err := rpc.MeasureLink.Call(u.Context(), leader, wire.LinkQuery{Worker: workers[0].ID, Sender: workers[1].Address})
		return err == nil && speed.SameMachine && speed.BytesPerSecond > 0
	})
}

func TestPeersWaitUntilTheRestoredMasterHasAWorker(t *testing.T) {
	u := newUser(t)
	c, _ := u.restoreOutOfReach()
	copied := u.startCopy(c.Master.Address)
	self := spareAddress()
	peer := u.start("master", "--dir", "peer", "--listen", self, "--peers", string(c.Master.Address)+","+self)
	u.awaitSaying(peer, "takes no other masters")
	u.check(c.Workers[0].Start())
	u.awaitSaying(peer, "The master is up")
	u.terminate(peer, copied)
}

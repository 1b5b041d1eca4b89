package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"mrw/client/hosts"
	"mrw/internal/nodedir"
	"mrw/internal/pidfile"
	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/wire/transport"
)

const (
	// joinTimeout is how long a node may take to join. A worker first lists its blocks, and a master reads its log.
	joinTimeout = 2 * time.Minute
	// leaderTimeout is many elections.
	leaderTimeout = 30 * time.Second
)

// ask makes one call to the leader. It connects anew, as the masters may have moved.
func ask[Request, Response any](ctx context.Context, r request, method rpc.Method[Request, Response], query Request) (Response, error) {
	if len(r.Seeds) == 0 {
		return *new(Response), wire.ErrMasterAway
	}
	conn := rpc.NewClient(r.Token, r.Seeds...)
	defer conn.Close()
	return method.CallOnce(ctx, conn, query)
}

func findMasters(ctx context.Context, r request) (masters []wire.Address, err error) {
	err = pollFor(ctx, leaderTimeout, func(ctx context.Context) (done bool, err error) {
		masters, err = ask(ctx, r, rpc.FindMasters, wire.None{})
		return err == nil, err
	})
	return masters, err
}

// findSeed returns the one address, of the several that a member may advertise, that works from this host.
func findSeed(ctx context.Context, r request) (wire.Address, error) {
	if len(r.Seeds) == 0 {
		return "", wire.ErrMasterAway
	}
	member, err := rpc.NewLocator(transport.NewDialer(r.Token, ""), r.Seeds...).Dial(ctx, transport.ServiceProbe)
	if err != nil {
		return "", fmt.Errorf("it reaches no master: %w", err)
	}
	defer member.Close()
	if candidates := member.Address.Candidates(); len(candidates) == 1 {
		return member.Address, nil
	}
	return wire.Address(member.RemoteAddr().String()), nil
}

// readiness returns the address of a node that is ready, or else what it is still waiting for.
type readiness func(context.Context, request, launch) (wire.Address, error)

// await waits for the node for as long as its process lives.
func (n node) await(ctx context.Context, r request, l launch, pid int, isReady readiness) (address wire.Address, err error) {
	err = pollFor(ctx, joinTimeout, func(ctx context.Context) (done bool, err error) {
		address, err = isReady(ctx, r, l)
		if holder, _ := pidfile.Holder(n.file(".pid")); holder != pid {
			return true, n.exitError()
		} else if err != nil {
			return false, fmt.Errorf("its %s has not joined in %v (see %s): %w", n.role, joinTimeout, n.file(".log"), err)
		}
		return true, nil
	})
	return address, err
}

// answers is the readiness of a master that serves its port.
func (n node) answers(ctx context.Context, r request, l launch) (wire.Address, error) {
	master, err := n.probeMaster(ctx, r, l)
	if err != nil {
		return "", err
	}
	return master.Address, nil
}

func (n node) probeMaster(ctx context.Context, r request, l launch) (*transport.Conn, error) {
	local, err := nodedir.Address(l.Dirs[0])
	if err != nil {
		return nil, err
	}
	return transport.NewDialer(r.Token, "").Probe(ctx, local)
}

// isMember is the readiness of a node that the leader counts on.
func (n node) isMember(ctx context.Context, r request, l launch) (wire.Address, error) {
	if n.role == hosts.Worker {
		self, _, err := n.findWorker(ctx, r, l)
		return self.Address, err
	}
	self, err := n.probeMaster(ctx, r, l)
	if err != nil {
		return "", err
	}
	r.Seeds = wire.Distinct([]wire.Address{wire.Address(self.RemoteAddr().String())}, r.Seeds)
	masters, err := ask(ctx, r, rpc.ListMasters, wire.None{})
	if err == nil && !slices.ContainsFunc(masters, func(m wire.MasterStatus) bool {
		return m.ID == self.Master && (m.State == wire.Leading || m.State == wire.Following)
	}) {
		err = errNotListed
	}
	return self.Address, err
}

var errNotListed = errors.New("the leader is not in touch with it")

// isMemberOrInMaintenance also accepts a running worker that its administrator has put in maintenance.
func (n node) isMemberOrInMaintenance(ctx context.Context, r request, l launch) (wire.Address, error) {
	if n.role == hosts.Master {
		return n.isMember(ctx, r, l)
	}
	self, _, err := n.findWorker(ctx, r, l)
	if self.State == wire.Maintenance {
		return self.Address, nil
	}
	return self.Address, err
}

// findWorker returns this host's worker, with errNotListed unless it can be given tasks, and the others that can.
func (n node) findWorker(ctx context.Context, r request, l launch) (self wire.WorkerStatus, others []wire.WorkerStatus, _ error) {
	saved, _ := n.identity(l.Dirs) // without one it is not listed
	workers, err := ask(ctx, r, rpc.ListWorkers, wire.None{})
	for _, w := range workers {
		if w.ID == saved.ID && w.Name == l.Name { // with another name, it is another host's in a shared folder
			self = w
		} else if w.State.Connected() {
			others = append(others, w)
		}
	}
	if err == nil && !self.State.Connected() {
		err = errNotListed
	}
	return self, others, err
}

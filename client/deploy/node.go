package deploy

import (
	"context"
	"errors"
	"fmt"

	"mrw/client/hosts"
	"mrw/internal/nodedir"
	"mrw/internal/pidfile"
	"mrw/wire"
)

// node is a host's master or its worker, whether or not it runs.
type node struct {
	agent
	role hosts.Role
}

func (n node) file(suffix string) string { return n.folder.Join(string(n.role) + suffix) }

// start returns once the node has joined. A master that was a member before need only answer,
// because there may be no leader until the others have started.
func (n node) start(ctx context.Context, r request) (outcome, error) {
	last, err := n.lastLaunch()
	if err != nil {
		return outcome{}, err
	}
	if pid, err := pidfile.Holder(n.file(".pid")); err != nil {
		return outcome{}, err
	} else if pid != 0 {
		address, err := n.await(ctx, r, last, pid, n.answers)
		return outcome{Action: Unchanged, Address: address}, err
	}
	wanted, err := n.wantedLaunch(r, last)
	if err != nil {
		return outcome{}, err
	}
	if err := checkUnused(wanted.Dirs); err != nil {
		return outcome{}, err
	}
	if err := n.prepare(ctx, r, wanted); err != nil {
		return outcome{}, err
	}
	isReady := n.isMember
	if self, _ := n.identity(wanted.Dirs); n.role == hosts.Master && self.Cluster != "" {
		isReady = n.answers
	}
	address, err := n.run(ctx, r, wanted, isReady)
	if err != nil {
		last.Version = launchVersion // it is zero before the first start
		_ = n.saveLaunch(last)       // otherwise a folder that was named by mistake would count as this node's
	}
	n.removeUnusedBinaries()
	return outcome{Action: Started, Address: address}, err
}

// checkUnused finds a node that something else has started, which would pass for the new one.
func checkUnused(dirs []string) error {
	for _, dir := range dirs {
		if _, err := nodedir.Address(dir); err != nil {
			continue
		}
		if folder, err := nodedir.Claim(dir); errors.Is(err, nodedir.ErrInUse) {
			return fmt.Errorf("%w: stop that, or give this host a folder of its own", err)
		} else if err == nil {
			folder.Release()
		}
	}
	return nil
}

// update restarts a running node that differs from its line. If it does not come back, it is started as it was.
func (n node) update(ctx context.Context, r request) (outcome, error) {
	last, err := n.lastLaunch()
	if err != nil {
		return outcome{}, err
	}
	wanted, err := n.wantedLaunch(r, last)
	if err != nil {
		return outcome{}, err
	}
	pid, err := pidfile.Holder(n.file(".pid"))
	if err != nil {
		return outcome{}, err
	}
	done := outcome{Action: wanted.change(last)}
	switch {
	case pid == 0:
		return n.start(ctx, r)
	case done.Action == Unchanged:
		done.Address, err = n.await(ctx, r, last, pid, n.isMemberOrInMaintenance)
		return done, err
	case r.Halted != "":
		return done, fmt.Errorf("its %s runs as before, because a node on %s has not come back", n.role, r.Halted)
	}
	if err := n.prepare(ctx, r, wanted); err != nil {
		return done, err
	}
	if n.role == hosts.Worker {
		n.handOver(ctx, r, last)
	}
	if err := n.stop(ctx, last); err != nil {
		return outcome{IsDown: true}, err
	}
	if n.role == hosts.Worker {
		n.awaitDeparture(ctx, r, last)
	}
	if done.Address, err = n.run(ctx, r, wanted, n.isMember); err == nil {
		return done, nil
	}
	var again error
	if done.Address, again = n.run(ctx, r, last, n.isMember); again != nil {
		return outcome{IsDown: true}, fmt.Errorf("%w; and when it was started as before, %w", err, again)
	}
	return done, fmt.Errorf("%w; it runs as before", err)
}

// prepare does what a start needs, and may fail at, while the node can still run as it did.
func (n node) prepare(ctx context.Context, r request, l launch) error {
	if err := n.folder.Save(tokenFile, []byte(r.Token+"\n")); err != nil || !l.Systemd {
		return err
	}
	return prepareSystemd(ctx)
}

// run starts the node's process, and stops it again unless it becomes ready.
func (n node) run(ctx context.Context, r request, l launch, isReady readiness) (wire.Address, error) {
	seed, err := findSeed(ctx, r)
	if self, _ := n.identity(l.Dirs); n.role == hosts.Master && (r.Found || self.Cluster != "") {
		err = nil // it needs no other member
	}
	if err == nil {
		err = n.saveLaunch(l)
	}
	if err != nil {
		return "", err
	}
	pid, err := n.spawn(ctx, l, seed)
	var address wire.Address
	if err == nil {
		address, err = n.await(ctx, r, l, pid, isReady)
	}
	if err != nil {
		_ = n.stop(ctx, l) // the first error says more
	}
	return address, err
}

// remove stops the node for good: systemd no longer starts it either.
func (n node) remove(ctx context.Context) (outcome, error) {
	last, err := n.lastLaunch()
	if err != nil {
		return outcome{}, err
	}
	done := outcome{Action: Stopped}
	if pid, err := pidfile.Holder(n.file(".pid")); pid == 0 && err == nil {
		done.Action = NotRunning
	}
	return done, n.stop(ctx, last)
}

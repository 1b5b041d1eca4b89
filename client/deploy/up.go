package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"mrw/client"
	"mrw/client/hosts"
	"mrw/client/internal/remote"
	"mrw/wire"
	"mrw/wire/rpc"
)

const stateFolder = `"$HOME/.mrw/hosts/$(uname -n)"`

// Hosts that share a home may fetch the same binary at once. A link, unlike a
// rename, never replaces the copy that another of them is already running.
var upScript = remote.Script(`
	dir="$HOME/.mrw/bin/$id"; part="$dir/part-$(uname -n)-$$";
	clean() { rm -f "$part"; }; trap clean EXIT;
	if [ -f "$dir/mrw" ]; then whole "$dir/mrw" || rm -f "$dir/mrw"; fi;
	[ -f "$dir/mrw" ] || {
		(umask 077; mkdir -p "$dir") && fetch "$part" || exit 1;
		ln "$part" "$dir/mrw" 2>/dev/null || [ -f "$dir/mrw" ] || mv "$part" "$dir/mrw" || exit 1;
		clean;
	};
	exec "$dir/mrw" ` + AgentArg + ` ` + stateFolder)

// rollout is one run of [Up].
type rollout struct {
	*hostSet
	plan
	seeds   []wire.Address
	started []*host // whose workers this run has started
	halted  *host   // whose node did not come back, so that no other may be restarted
}

// Up makes the hosts run this program's nodes as their lines say, and returns when all have joined.
// It restarts one node at a time, the masters first. It then makes the cluster this machine's default.
func Up(ctx context.Context, config Config) error {
	binaries, err := remote.FindBinaries(config.Binaries)
	if err != nil {
		return err
	}
	r := &rollout{hostSet: newHostSet(config)}
	defer r.close()
	r.each(ctx, r.hosts, remote.MaxConnecting, func(h *host) error { return h.connect(ctx, binaries) })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if r.plan, err = makePlan(r.hosts); err != nil {
		return err
	}
	for _, h := range r.hosts {
		if reason := r.refused[h]; reason != nil {
			r.fail(h, reason)
		}
	}
	if err := r.bringUpMasters(ctx); err != nil {
		return err
	}
	if err := client.Remember(r.token, r.seeds); err != nil {
		config.OnNote(fmt.Sprintf("note: commands here will need --master and the token: %v", err))
	}
	r.bringUpWorkers(ctx)
	r.checkReachable(ctx)
	return r.result(ctx)
}

func (h *host) connect(ctx context.Context, binaries remote.Binaries) (err error) {
	if h.session, err = remote.Start(remote.SSH(h.Destination, upScript)); err != nil {
		return err
	}
	if err := h.session.Install(ctx, binaries, ""); err != nil {
		return err
	}
	h.state, err = remote.Call[hostState](ctx, h.session, request{Op: opInspect, Host: h.Host})
	return err
}

func (r *rollout) request(op operation, h *host, role hosts.Role) request {
	return request{
		Op: op, Role: role, Host: h.Host, Token: r.token, Seeds: r.seeds, Systemd: r.config.Systemd,
		Found: r.isNew && h == r.masters[0],
	}
}

func (r *rollout) bringUpMasters(ctx context.Context) error {
	isMember := func(h *host) bool { return h.state.Master.Cluster != "" || r.isNew && h == r.masters[0] }
	members := r.where(func(h *host) bool { return slices.Contains(r.masters, h) && isMember(h) })
	for _, h := range r.where(func(*host) bool { return !r.isNew }) {
		r.seeds = wire.Distinct(r.seeds, h.state.Peers)
	}
	// None of them has a leader until most have started, so they start together.
	addresses := make([]wire.Address, len(members))
	r.each(ctx, members, wire.MaxMasters, func(h *host) error {
		done, err := remote.Call[outcome](ctx, h.session, r.request(opStart, h, hosts.Master))
		if addresses[slices.Index(members, h)] = done.Address; err == nil && done.Action == Started {
			r.report(h, hosts.Master, done)
		}
		return err
	})
	r.seeds = wire.Distinct(addresses, r.seeds[:min(len(r.seeds), maxSeeds)])
	if err := r.findMasters(ctx); err != nil {
		return err
	}
	for _, h := range r.where(func(h *host) bool { return slices.Contains(members, h) && h.state.Master.Running }) {
		r.update(ctx, h, hosts.Master)
	}
	newcomers := r.where(func(h *host) bool { return slices.Contains(r.masters, h) && !isMember(h) })
	if len(newcomers) > 0 { // a restored master takes no others until one of the cluster's workers has joined it
		r.startWorkers(ctx, func(h *host) bool { return h.state.Worker.Cluster != "" })
	}
	r.start(ctx, newcomers, hosts.Master, 1)
	return r.findMasters(ctx)
}

// maxSeeds bounds the addresses that are tried when no master's own is known.
const maxSeeds = 32

// findMasters asks through a host, because this machine may reach the cluster only by ssh.
func (r *rollout) findMasters(ctx context.Context) error {
	candidates := slices.Concat(r.where(func(h *host) bool { return slices.Contains(r.masters, h) }), r.where(func(*host) bool { return true }))
	if len(candidates) == 0 || len(r.seeds) == 0 || ctx.Err() != nil {
		return fmt.Errorf("no master is up: %w", cmp.Or(r.result(ctx), errors.New("the file names none, and its workers know of none")))
	}
	masters, err := remote.Call[[]wire.Address](ctx, candidates[0].session, r.request(opFindMasters, candidates[0], ""))
	if err != nil {
		return fmt.Errorf("the hosts belong to a cluster whose masters do not answer %s: %w", candidates[0].Name, err)
	}
	r.seeds = masters
	return nil
}

// bringUpWorkers starts the new workers first, so that they can take the others' tasks.
func (r *rollout) bringUpWorkers(ctx context.Context) {
	r.startWorkers(ctx, func(*host) bool { return true })
	for _, h := range r.where(func(h *host) bool { return h.state.Worker.Running }) {
		if h.HasRole(hosts.Worker) {
			r.update(ctx, h, hosts.Worker)
		} else {
			r.config.OnNote(fmt.Sprintf("note: %s still runs a worker, which its line does not ask for: `mrw drain` removes it", h.Name))
		}
	}
}

// startWorkers starts those of the matching hosts' workers that were not running, and that it has not started before.
func (r *rollout) startWorkers(ctx context.Context, matches func(*host) bool) {
	some := r.where(func(h *host) bool {
		return h.HasRole(hosts.Worker) && !h.state.Worker.Running && !slices.Contains(r.started, h) && matches(h)
	})
	r.started = append(r.started, some...)
	r.start(ctx, some, hosts.Worker, len(r.hosts))
}

func (r *rollout) start(ctx context.Context, some []*host, role hosts.Role, atOnce int) {
	r.each(ctx, some, atOnce, func(h *host) error {
		done, err := remote.Call[outcome](ctx, h.session, r.request(opStart, h, role))
		if err == nil {
			r.report(h, role, done)
		}
		return err
	})
}

// update goes on to other nodes only while each that it has stopped runs again.
// Otherwise a bad binary would take down the whole cluster, one node at a time.
func (r *rollout) update(ctx context.Context, h *host, role hosts.Role) {
	r.each(ctx, []*host{h}, 1, func(h *host) error {
		asked := r.request(opUpdate, h, role)
		if r.halted != nil {
			asked.Halted = r.halted.Name
		}
		done, err := remote.Call[outcome](ctx, h.session, asked)
		if done.IsDown || h.session.HasEnded() { // with no answer, the node may be down
			r.halted = h
		}
		if role == hosts.Master { // its address may have changed
			r.seeds = wire.Distinct(r.seeds, []wire.Address{done.Address})
		}
		if err == nil {
			r.report(h, role, done)
		}
		return err
	})
}

func (r *rollout) checkReachable(ctx context.Context) {
	conn := rpc.NewClient(r.token, r.seeds...)
	defer conn.Close()
	asking, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if _, err := rpc.FindMasters.Call(asking, conn, wire.None{}); err != nil && ctx.Err() == nil {
		r.config.OnNote(fmt.Sprintf("note: this machine cannot reach the cluster, so use it from one that can: %v", err))
	}
}

package deploy

import (
	"context"

	"mrw/client/hosts"
	"mrw/client/internal/remote"
)

const downScript = `state=` + stateFolder + `; [ -x "$state/mrw" ] && exec "$state/mrw" ` + AgentArg + ` "$state"; ` + remote.SayNothingInstalled

// Down stops the nodes that [Up] has started on the hosts, whatever roles their lines now give. Their folders stay.
func Down(ctx context.Context, config Config) error {
	all := newHostSet(config)
	defer all.close()
	all.each(ctx, all.hosts, remote.MaxConnecting, func(h *host) error {
		session, err := remote.Start(remote.SSH(h.Destination, downScript))
		if err != nil {
			return err
		}
		if isInstalled, err := session.AwaitAgent(ctx); !isInstalled || err != nil {
			session.Close()
			return err
		}
		h.session = session
		return nil
	})
	// The masters go first, or they would start to copy the blocks of the workers that leave.
	for _, role := range []hosts.Role{hosts.Master, hosts.Worker} {
		all.each(ctx, all.where(func(*host) bool { return true }), len(all.hosts), func(h *host) (err error) {
			done := outcome{Action: NotRunning}
			if h.session != nil {
				done, err = remote.Call[outcome](ctx, h.session, request{Op: opStop, Role: role})
			}
			if err == nil && (done.Action == Stopped || h.HasRole(role)) {
				all.report(h, role, done)
			}
			return err
		})
	}
	return all.result(ctx)
}

package temporary

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"sync/atomic"

	"mrw/client/hosts"
	"mrw/client/internal/remote"
)

// machine is a host or a Slurm node, and the command that reaches it.
type machine struct {
	hosts.Host
	command *exec.Cmd
	session *remote.Session // nil once it has failed to start
	memory  int64           // of its worker
}

// running lists the machines that have an agent and that match.
func (c *Cluster) running(matches func(*machine) bool) []*machine {
	return slices.DeleteFunc(slices.Clone(c.machines), func(m *machine) bool { return m.session == nil || !matches(m) })
}

// each does a step on several machines at once, and gives up those on which it fails.
func (c *Cluster) each(ctx context.Context, some []*machine, atOnce int, step func(*machine) error) {
	remote.Each(ctx, some, atOnce, step, func(m *machine, err error) {
		c.noteFailure(m, err)
		if m.session != nil {
			m.session.Close()
			m.session = nil
		}
	})
}

func (c *Cluster) noteFailure(m *machine, err error) {
	c.config.OnNote(fmt.Sprintf("note: going on without %s: %v", m.Name, err))
}

// watch reports the machines that are lost. None comes back, so without the master
// or the last worker it ends the client's calls, which would wait for them.
func (c *Cluster) watch(ctx context.Context, master *machine) {
	var workers atomic.Int64
	workers.Add(int64(len(c.running(func(m *machine) bool { return m.memory > 0 }))))
	for _, m := range c.running(func(*machine) bool { return true }) {
		c.watching.Go(func() {
			select {
			case <-c.life.Done():
			case <-m.session.Done():
				isNeeded := m == master || m.memory > 0 && workers.Add(-1) == 0
				switch {
				case ctx.Err() != nil: // as after scancel, which ends them all
				case isNeeded:
					c.config.OnNote(fmt.Sprintf("the job cannot go on without %s: %v", m.Name, m.session.Err()))
				default:
					c.noteFailure(m, m.session.Err())
				}
				if isNeeded {
					c.Client.Close()
				}
			}
		})
	}
}

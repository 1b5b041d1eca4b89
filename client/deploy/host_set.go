// Package deploy starts, upgrades and stops a cluster's nodes over ssh, for `mrw up` and `mrw down`.
//
// [Up] decides, and an agent on each host acts: a copy of this program that lasts as long as the
// connection. The hosts hold all that is known about the cluster, so any machine can carry on.
//
//	~/.mrw/bin/ID/mrw        each binary in use, named by its hash, and never changed
//	~/.mrw/hosts/HOSTNAME/   so that hosts can share a home
//	    lock                 held by the agent
//	    id, token
//	    mrw                  a link to the binary that was last installed
//	    ROLE.launch          how the node was last started
//	    ROLE.pid, ROLE.log
//	    ROLE/                the node's folder, unless its line names another
package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mrw/client/hosts"
	"mrw/client/internal/remote"
	"mrw/wire"
)

// Config says which hosts to work on. The callbacks must be set, and are called one at a time.
type Config struct {
	Hosts    []hosts.Host
	Binaries []string // builds of this program for hosts of other platforms
	Systemd  bool     // run the nodes as units of the user's systemd

	OnChange  func(Change)
	OnFailure func(*hosts.Error)
	OnNote    func(text string)
}

// Change is what has become of a node.
type Change struct {
	Host    string
	Role    hosts.Role
	Action  Action
	Address wire.Address // if it runs
}

// host is a line of the file, and the connection to its agent.
type host struct {
	hosts.Host
	session *remote.Session // nil if there is no agent
	state   hostState
	failed  bool
}

// hostSet is the hosts of one command.
type hostSet struct {
	config    Config
	hosts     []*host
	reporting sync.Mutex
}

func newHostSet(config Config) *hostSet {
	s := &hostSet{config: config}
	for _, line := range config.Hosts {
		s.hosts = append(s.hosts, &host{Host: line})
	}
	return s
}

// where lists the hosts that have not failed and that match, in the file's order.
func (s *hostSet) where(matches func(*host) bool) []*host {
	return slices.DeleteFunc(slices.Clone(s.hosts), func(h *host) bool { return h.failed || !matches(h) })
}

// each does a step on several hosts at once. A host on which it fails is reported, and takes no further part.
func (s *hostSet) each(ctx context.Context, some []*host, atOnce int, step func(*host) error) {
	remote.Each(ctx, some, atOnce, step, s.fail)
}

func (s *hostSet) fail(h *host, err error) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	h.failed = true
	s.config.OnFailure(&hosts.Error{Host: h.Name, Err: err})
}

func (s *hostSet) report(h *host, role hosts.Role, done outcome) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	s.config.OnChange(Change{h.Name, role, done.Action, done.Address})
}

// result is the error of a command that has done all that it could.
func (s *hostSet) result(ctx context.Context) error {
	var failed []string
	for _, h := range s.hosts {
		if h.failed {
			failed = append(failed, h.Name)
		}
	}
	if ctx.Err() != nil || len(failed) == 0 {
		return context.Cause(ctx)
	}
	return fmt.Errorf("%d of %d hosts failed: %s", len(failed), len(s.hosts), strings.Join(failed, ", "))
}

func (s *hostSet) close() {
	var closing sync.WaitGroup
	for _, h := range s.hosts {
		if h.session != nil {
			closing.Go(h.session.Close)
		}
	}
	closing.Wait()
}

package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mrw/client/hosts"
	"mrw/wire"
	"mrw/wire/transport"
)

// plan is which cluster the hosts are to form.
type plan struct {
	token   transport.Token
	masters []*host
	isNew   bool // so the first master founds it
	// refused are the hosts that hold something that their lines would harm, with the reasons.
	refused map[*host]error
}

// makePlan adopts the cluster that the hosts hold. It founds one only if none of them has
// belonged to any, and every host that is to be a master has been seen.
func makePlan(all []*host) (plan, error) {
	p := plan{refused: map[*host]error{}}
	namesMasters := slices.ContainsFunc(all, func(h *host) bool { return h.HasRole(hosts.Master) })
	reached, byID := []*host{}, map[string]*host{}
	for _, h := range all {
		if twin := byID[h.state.ID]; !h.failed && twin != nil {
			p.refused[h] = fmt.Errorf("it is the same host as %s on line %d, or has the same host name and home folder", twin.Name, twin.Line)
		} else if !h.failed {
			reached, byID[h.state.ID] = append(reached, h), h
		}
	}
	cluster, err := findCluster(reached)
	if err != nil {
		return p, err
	}
	p.token, p.isNew = cluster.Token, cluster.Cluster == ""
	if p.isNew {
		p.token = transport.NewToken()
	}
	for i, h := range all {
		isMaster := h.HasRole(hosts.Master) || !namesMasters && (h.state.Master.Cluster != "" || p.isNew && i == 0)
		switch worker := h.state.Worker; {
		case !slices.Contains(reached, h):
			if isMaster && p.isNew {
				return p, fmt.Errorf("no node has been started, because %s is to be a master and may hold a cluster already", h.Name)
			}
		case worker.Cluster != "" && worker.Cluster != cluster.Cluster:
			p.refused[h] = fmt.Errorf("its worker belongs to another cluster: to give up what that has stored here, stop it and remove %s", worker.Dir)
		case !isMaster && h.state.Master.Cluster != "":
			p.refused[h] = fmt.Errorf("it holds a master, and its line does not say so: write `master worker`, or run `mrw masters remove` and delete %s", h.state.Master.Dir)
		case isMaster:
			p.masters = append(p.masters, h)
		}
	}
	return p, checkProtocols(reached, p.refused)
}

// findCluster returns a node of the hosts' cluster, if they have one. It prefers a master to a worker.
func findCluster(reached []*host) (found nodeState, _ error) {
	var first *host
	for _, h := range reached {
		switch master := h.state.Master; {
		case master.Cluster == "":
		case first == nil:
			first, found = h, master
		case master.Cluster != found.Cluster:
			return found, fmt.Errorf("%s and %s hold the masters of two different clusters: give each cluster its own file", first.Name, h.Name)
		case master.Token != found.Token:
			return found, fmt.Errorf("the masters on %s and %s have different tokens: give both the same with `mrw master new-token`", first.Name, h.Name)
		}
	}
	for _, h := range reached {
		if worker := h.state.Worker; first == nil && worker.Cluster != "" {
			found = cmp.Or(found, worker)
			if worker.Token != "" {
				return worker, nil
			}
		}
	}
	if found.Cluster != "" && found.Token == "" {
		return found, errors.New("the hosts' folders belong to a cluster, and none has its token: name its master, with master-dir=")
	}
	return found, nil
}

// checkProtocols refuses an upgrade during which the nodes could not talk to each other.
func checkProtocols(reached []*host, refused map[*host]error) error {
	for _, h := range reached {
		for _, node := range []nodeState{h.state.Master, h.state.Worker} {
			if node.Running && node.Protocol != transport.ProtocolVersion && refused[h] == nil {
				return wire.Errorf(wire.ErrVersion, "%s runs protocol %d and this mrw protocol %d, so no node has been changed: let running jobs end, and run `mrw down` and then `mrw up`",
					h.Name, node.Protocol, transport.ProtocolVersion)
			}
		}
	}
	return nil
}

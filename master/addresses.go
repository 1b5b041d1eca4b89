package master

import (
	"context"
	"strings"
	"time"

	"github.com/hashicorp/raft"

	"mrw/internal/nodedir"
	"mrw/internal/wait"
	"mrw/wire"
)

// addressesOf lists the addresses that a master may have, the likeliest first.
func (m *Master) addressesOf(id wire.MasterID) (addresses []wire.Address) {
	<-m.started
	for _, node := range m.gossip.Members() {
		if node.Master == id {
			addresses = append(addresses, node.Address)
		}
	}
	return wire.Distinct(addresses, []wire.Address{m.addressOf(raft.ServerID(id))})
}

// addressOf returns a master's address as the log has it.
func (m *Master) addressOf(id raft.ServerID) wire.Address {
	if id == raft.ServerID(m.storage.id) {
		return m.Address
	}
	server, _ := m.raftLog.member(wire.MasterID(id))
	return wire.Address(server.Address)
}

// masters lists the masters' addresses, the leader's first.
func (m *Master) masters() (addresses []wire.Address) {
	if _, leader := m.raftLog.raft.LeaderWithID(); leader != "" {
		addresses = append(addresses, m.addressOf(leader))
	}
	for _, server := range m.raftLog.members() {
		addresses = append(addresses, m.addressOf(server.ID))
	}
	return wire.Distinct(addresses, m.gossip.Masters())
}

// findLeader is the port's answer to those who want the leader.
func (m *Master) findLeader() ([]wire.Address, error) {
	if r := m.leadership.Load(); r != nil && r.life.Err() == nil {
		return m.masters(), nil
	}
	if _, leader := m.raftLog.raft.LeaderWithID(); m.addressOf(leader) != "" && leader != raft.ServerID(m.storage.id) {
		return m.masters(), wire.Errorf(wire.ErrNoLeader, "the leader, at %s, does not answer", m.addressOf(leader))
	}
	if len(m.raftLog.voters()) <= 1 || m.raftLog.raft.State() == raft.Leader {
		return m.masters(), wire.Errorf(wire.ErrNoLeader, "the master is starting")
	}
	var voters []string
	for _, server := range m.raftLog.voters() {
		voters = append(voters, m.addressOf(server.ID).Candidates()[0])
	}
	return m.masters(), wire.Errorf(wire.ErrNoLeader, "no quorum: no master leads until %d of these %d reach each other: %s",
		len(voters)/2+1, len(voters), strings.Join(voters, ", "))
}

const rejoinInterval = time.Second

// rejoinGossip finds the cluster again after a move or a long partition, which gossip
// does not do by itself. A worker that has met this master then comes to it.
func (m *Master) rejoinGossip() {
	folder := m.config.Folder
	if folder == nil {
		m.soughtPeers.Store(true)
		return
	}
	for {
		sought := m.masters()
		if len(m.gossip.Others()) == 0 && !m.isIsolated() {
			sought = wire.Distinct(sought, nodedir.Peers(folder.Path), []wire.Address{m.config.Join})
		}
		ctx, cancel := context.WithTimeout(m.life, 2*rejoinInterval)
		m.gossip.Seek(ctx, sought...)
		cancel()
		m.soughtPeers.Store(true)
		if wait.Sleep(m.life, rejoinInterval) != nil {
			return
		}
		folder.RememberPeers(m.gossip.Others())
	}
}

package master

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/raft"

	"mrw/store"
	"mrw/wire"
)

// takeSeat returns once the master has a vote and, if that is the only one, leads.
func (m *Master) takeSeat(ctx context.Context) error {
	switch self, isMember := m.journal.member(m.storage.id); {
	case m.journal.isAlone():
		return m.await(ctx, func() bool { return m.reign.Load() != nil })
	case isMember && self.Suffrage == raft.Voter:
		return nil
	case m.config.Join == "":
		return errors.New("this master has been removed from its cluster, or never finished joining: start from an empty --dir, with --join ADDRESS")
	}
	return m.enlist(ctx)
}

func (m *Master) await(ctx context.Context, holds func() bool) error {
	for delay := 100 * time.Microsecond; !holds(); delay = min(2*delay, 20*time.Millisecond) {
		if err := cmp.Or(m.state.damage(), context.Cause(m.life), wire.Sleep(ctx, delay)); err != nil {
			return err
		}
	}
	return nil
}

// contactPatience is how long a new master waits for a message from the leader.
const contactPatience = 10 * time.Second

// enlist asks for a vote only when it has the log. A voter that the leader cannot reach
// would cost a lone master its quorum.
func (m *Master) enlist(ctx context.Context) error {
	client := wire.NewClient(m.config.Token, m.config.Join)
	defer client.Close()
	request := wire.Enlistment{ID: m.storage.id, Address: m.Address}
	if _, err := wire.EnlistMaster.Call(ctx, client, request); err != nil {
		return err
	}
	asked := time.Now()
	err := m.await(ctx, func() bool {
		_, request.Voter = m.journal.member(request.ID)
		return request.Voter || min(time.Since(m.journal.raft.LastContact()), time.Since(asked)) > contactPatience
	})
	if err == nil && !request.Voter {
		err = fmt.Errorf("the leader cannot reach this master at %s: open the port, or pass --advertise", m.Address)
	}
	if err != nil {
		_, _ = wire.RemoveMaster.CallOnce(context.WithoutCancel(ctx), client, request.ID) // without a vote it does no harm
		return err
	}
	_, err = wire.EnlistMaster.Call(ctx, client, request)
	return err
}

const seatInterval = 250 * time.Millisecond

// watchSeat tells the operator who leads, and returns when the master is to stop.
func (m *Master) watchSeat() error {
	var told raft.ServerID
	for ledAt := time.Now(); wire.Sleep(m.life, seatInterval) == nil; {
		if err := m.state.damage(); err != nil {
			return err
		}
		_, leader := m.journal.raft.LeaderWithID()
		if leader != "" && leader != told && !m.journal.isAlone() {
			m.config.Log.Info("a master has been elected", "leader", m.addressOf(leader), "self", leader == raft.ServerID(m.storage.id))
		}
		if leader != "" {
			told, ledAt = leader, time.Now()
		} else if time.Since(ledAt) > 3*electionTimeout {
			if m.isUnknownTo(m.life, m.masters()...) {
				m.config.Log.Info("removed from the cluster, and leaving: to join again, start from an empty folder")
				return nil
			} else if _, reason := m.guide(); told != nobody {
				m.config.Log.Warn("waiting for the other masters", "reason", reason)
			}
			told, ledAt = nobody, time.Now()
		}
	}
	return nil
}

const nobody raft.ServerID = "nobody"

// isUnknownTo reports whether these members have a leader that does not list this master.
// Its own log cannot tell, as the entry that removed it may never have been sent here.
func (m *Master) isUnknownTo(ctx context.Context, members ...wire.Address) bool {
	client := wire.NewClient(m.config.Token, members...)
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, linkTimeout)
	defer cancel()
	masters, err := wire.ListMasters.CallOnce(ctx, client, wire.None{})
	return err == nil && !slices.ContainsFunc(masters, func(other wire.MasterStatus) bool { return other.ID == m.storage.id })
}

// whereIs lists the addresses that a master may have, the likeliest first.
func (m *Master) whereIs(id wire.MasterID) (addresses []wire.Address) {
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
	server, _ := m.journal.member(wire.MasterID(id))
	return wire.Address(server.Address)
}

// masters lists the masters' addresses, the leader's first.
func (m *Master) masters() (addresses []wire.Address) {
	if _, leader := m.journal.raft.LeaderWithID(); leader != "" {
		addresses = append(addresses, m.addressOf(leader))
	}
	for _, server := range m.journal.members() {
		addresses = append(addresses, m.addressOf(server.ID))
	}
	return wire.Distinct(addresses, m.gossip.Masters())
}

// guide is the port's answer to those who want the leader.
func (m *Master) guide() ([]wire.Address, error) {
	if r := m.reign.Load(); r != nil && r.life.Err() == nil {
		return m.masters(), nil
	}
	if _, leader := m.journal.raft.LeaderWithID(); m.addressOf(leader) != "" && leader != raft.ServerID(m.storage.id) {
		return m.masters(), wire.Errorf(wire.ErrNoLeader, "the leader, at %s, does not answer", m.addressOf(leader))
	}
	if len(m.journal.voters()) <= 1 || m.journal.raft.State() == raft.Leader {
		return m.masters(), wire.Errorf(wire.ErrNoLeader, "the master is starting")
	}
	var voters []string
	for _, server := range m.journal.voters() {
		voters = append(voters, m.addressOf(server.ID).Candidates()[0])
	}
	return m.masters(), wire.Errorf(wire.ErrNoLeader, "no quorum: no master leads until %d of these %d reach each other: %s",
		len(voters)/2+1, len(voters), strings.Join(voters, ", "))
}

const touchInterval = time.Second

// keepInTouch finds the cluster again after a move or a long partition, which gossip
// does not do by itself. A worker that has met this master then comes to it.
func (m *Master) keepInTouch() {
	folder := m.config.Folder
	if folder == nil {
		m.introduced.Store(true)
		return
	}
	for {
		sought := m.masters()
		if len(m.gossip.Others()) == 0 {
			sought = wire.Distinct(sought, store.Peers(folder.Path), []wire.Address{m.config.Join})
		}
		ctx, cancel := context.WithTimeout(m.life, 2*touchInterval)
		m.gossip.Seek(ctx, sought...)
		cancel()
		if m.introduced.Store(true); wire.Sleep(m.life, touchInterval) != nil {
			return
		}
		folder.RememberPeers(m.gossip.Others())
	}
}

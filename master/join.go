package master

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"mrw/internal/wait"
	"mrw/wire"
	"mrw/wire/rpc"
)

// becomeMember returns once the master has a vote and, if that is the only one, leads.
func (m *Master) becomeMember(ctx context.Context) error {
	switch self, isMember := m.raftLog.member(m.storage.id); {
	case m.raftLog.isAlone():
		return m.await(ctx, func() bool { return m.leadership.Load() != nil })
	case isMember && self.Suffrage == raft.Voter:
		return nil
	case m.config.Join == "":
		return errors.New("this master has been removed from its cluster, or never finished joining: start from an empty --dir, with --join ADDRESS")
	}
	return m.joinAsVoter(ctx)
}

// await gives up if the master stops, or finds its log damaged. It looks often, as every `mrw run` waits for it.
func (m *Master) await(ctx context.Context, holds func() bool) error {
	return wait.Poll(ctx, 5*time.Millisecond, func() (bool, error) {
		if holds() {
			return true, nil
		}
		err := cmp.Or(m.state.damage(), context.Cause(m.life))
		return err != nil, err
	})
}

// contactTimeout is how long a new master waits for a message from the leader.
const contactTimeout = 10 * time.Second

// joinAsVoter asks for a vote only when it has the log. A voter that the leader cannot reach
// would cost a lone master its quorum.
func (m *Master) joinAsVoter(ctx context.Context) error {
	client := rpc.NewClient(m.config.Token, m.config.Join)
	defer client.Close()
	request := wire.AddMasterRequest{ID: m.storage.id, Address: m.Address}
	if _, err := rpc.AddMaster.Call(ctx, client, request); err != nil {
		return err
	}
	asked := time.Now()
	err := m.await(ctx, func() bool {
		_, request.Voter = m.raftLog.member(request.ID)
		return request.Voter || min(time.Since(m.raftLog.raft.LastContact()), time.Since(asked)) > contactTimeout
	})
	if err == nil && !request.Voter {
		err = fmt.Errorf("the leader cannot reach this master at %s: open the port, or pass --advertise", m.Address)
	}
	if err != nil {
		_, _ = rpc.RemoveMaster.CallOnce(context.WithoutCancel(ctx), client, request.ID) // without a vote it does no harm
		return err
	}
	_, err = rpc.AddMaster.Call(ctx, client, request)
	return err
}

const membershipInterval = 250 * time.Millisecond

// watchMembership tells the operator who leads, and returns when the master is to stop.
func (m *Master) watchMembership() error {
	var announced raft.ServerID
	var complained bool
	for ledAt := time.Now(); wait.Sleep(m.life, membershipInterval) == nil; {
		if err := m.state.damage(); err != nil {
			return err
		}
		switch _, leader := m.raftLog.raft.LeaderWithID(); {
		case leader != "":
			if leader != announced && !m.raftLog.isAlone() {
				m.config.Log.Info("a master has been elected", "leader", m.addressOf(leader), "self", leader == raft.ServerID(m.storage.id))
			}
			announced = leader
			complained = false
			ledAt = time.Now()
		case time.Since(ledAt) < 3*electionTimeout:
		case m.isUnknownTo(m.life, m.masters()...):
			m.config.Log.Info("removed from the cluster, and leaving: to join again, start from an empty folder")
			return nil
		default:
			if _, reason := m.findLeader(); !complained {
				m.config.Log.Warn("waiting for the other masters", "reason", reason)
			}
			announced, complained, ledAt = "", true, time.Now()
		}
	}
	return nil
}

// isUnknownTo reports whether these members have a leader that does not list this master.
// Its own log cannot tell, as the entry that removed it may never have been sent here.
func (m *Master) isUnknownTo(ctx context.Context, members ...wire.Address) bool {
	client := rpc.NewClient(m.config.Token, members...)
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, raftTimeout)
	defer cancel()
	masters, err := rpc.ListMasters.CallOnce(ctx, client, wire.None{})
	return err == nil && !slices.ContainsFunc(masters, func(other wire.MasterStatus) bool { return other.ID == m.storage.id })
}

package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"mrw/client/hosts"
	"mrw/client/internal/remote"
	"mrw/internal/nodedir"
	"mrw/internal/wait"
)

// AgentArg is the first argument of a process that must call [ServeAgent]. The second is the host's folder.
const AgentArg = "__deploy"

// agent does on one host what [Up] and [Down] ask.
type agent struct {
	folder *nodedir.Dir
	binary string // its own, which the nodes are to run
}

// ServeAgent answers requests until the connection ends. It finishes the request
// that it has begun, so an interrupted upgrade leaves no node stopped.
func ServeAgent(ctx context.Context, folder string) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	a := agent{binary: binary}
	err = pollFor(ctx, 5*time.Second, func(context.Context) (done bool, err error) { // the last agent may be about to exit
		a.folder, err = nodedir.Claim(folder)
		return !errors.Is(err, nodedir.ErrInUse), err
	})
	if errors.Is(err, nodedir.ErrInUse) {
		return fmt.Errorf("another `mrw up` or `mrw down` is at work in %s, or two lines name this host", folder)
	} else if err != nil {
		return err
	}
	defer a.folder.Release()
	for lines, connected := remote.Requests(ctx); ; {
		select {
		case <-connected.Done():
			return nil
		case line := <-lines:
			var r request
			if err := json.Unmarshal(line, &r); err != nil {
				return err
			}
			remote.Reply(a.answer(ctx, r))
		}
	}
}

func (a agent) answer(ctx context.Context, r request) (any, error) {
	switch n := a.node(r.Role); r.Op {
	case opInspect:
		return a.inspect(r.Host)
	case opFindMasters:
		return findMasters(ctx, r)
	case opStart:
		return n.start(ctx, r)
	case opUpdate:
		defer a.removeUnusedBinaries()
		return n.update(ctx, r)
	case opStop:
		return n.remove(ctx)
	}
	return nil, fmt.Errorf("unknown request %q", r.Op)
}

func (a agent) node(role hosts.Role) node { return node{a, role} }

// pollFor is [wait.Poll] with a timeout, which also ends the context that check is given.
func pollFor(ctx context.Context, timeout time.Duration, check func(context.Context) (done bool, err error)) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return wait.Poll(ctx, 100*time.Millisecond, func() (bool, error) { return check(ctx) })
}

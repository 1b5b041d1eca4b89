package rpc

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"mrw/wire"
	"mrw/wire/transport"
	"mrw/wire/transport/transporttest"
)

func clientOf(t *testing.T, router Router) *Client {
	t.Helper()
	port := transporttest.Listen(t)
	port.Handle(transport.ServiceClient, func(ctx context.Context, conn net.Conn) { router.Serve(ctx, ListenerSession(conn)) })
	transporttest.Serve(t, port)
	client := NewClient(transporttest.Token, port.Address)
	t.Cleanup(client.Close)
	return client
}

func TestCallsKeepBytesAndErrorCodes(t *testing.T) {
	const echo Method[string, string] = "echo"
	router, abandoned := Router{}, make(chan wire.None)
	ctx, abandon := context.WithCancel(t.Context())
	echo.Handle(router, func(ctx context.Context, text string) (string, error) {
		switch text {
		case "missing":
			return "", fmt.Errorf("looking: %w", fs.ErrNotExist)
		case "hang":
			abandon()
			<-ctx.Done()
			close(abandoned)
		}
		return text, nil
	})
	client := clientOf(t, router)

	if got, err := echo.Call(t.Context(), client, "\xff\x00é"); got != "\xff\x00é" || err != nil {
		t.Errorf("echo: %q, %v", got, err)
	}
	if _, err := echo.Call(t.Context(), client, "missing"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing: %v", err)
	}
	if _, err := Method[string, string]("other").Call(t.Context(), client, ""); !errors.Is(err, wire.ErrInvalid) {
		t.Errorf("unknown method: %v", err)
	}
	if _, err := echo.Call(ctx, client, "hang"); !errors.Is(err, context.Canceled) {
		t.Errorf("abandoned call: %v", err)
	}
	<-abandoned
}

func TestFollowAsksLessOftenWhileAJobWaits(t *testing.T) {
	states := append(slices.Repeat([]wire.JobState{wire.Waiting}, 5), wire.Running, wire.Succeeded)
	router, waits := Router{}, make(chan time.Duration, len(states))
	GetStatus.Handle(router, func(_ context.Context, asked wire.StatusQuery) (wire.JobStatus, error) {
		waits <- asked.Wait
		return wire.JobStatus{State: states[len(waits)-1]}, nil
	})
	if last, err := clientOf(t, router).Follow(t.Context(), "job", func(wire.JobStatus) {}); err != nil || last.State != wire.Succeeded {
		t.Fatalf("the job is %s: %v", last.State, err)
	}
	for i, milliseconds := range []int64{100, 200, 400, 800, 1000, 1000, 100} {
		if got := <-waits; got.Milliseconds() != milliseconds {
			t.Errorf("call %d may be held for %v, want %d ms", i, got, milliseconds)
		}
	}
}

func TestLocatorPassesOverASilentLeader(t *testing.T) {
	frozen, follower, successor := transporttest.Listen(t), transporttest.Listen(t), transporttest.Listen(t)
	defer frozen.Close() // it never serves
	var asked atomic.Int64
	follower.FindLeader = func() ([]wire.Address, error) {
		if asked.Add(1) < 3 {
			return []wire.Address{frozen.Address}, wire.ErrNoLeader
		}
		return []wire.Address{successor.Address}, wire.ErrNoLeader
	}
	successor.Handle(transport.ServiceClient, func(context.Context, net.Conn) {})
	transporttest.Serve(t, follower)
	transporttest.Serve(t, successor)
	conn, err := NewLocator(follower.Dialer, follower.Address).Dial(t.Context(), transport.ServiceClient)
	if err != nil || conn.Address != successor.Address {
		t.Fatalf("reached %v, %v", conn, err)
	}
	conn.Close()
}

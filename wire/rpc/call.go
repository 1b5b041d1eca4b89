// Package rpc makes calls to the leading master, over yamux sessions, and answers them.
// methods.go lists all the calls.
package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"mrw/wire"
)

// Method is a call that the master answers. Each call has a stream to itself:
// a callHeader and the request go out, and one reply comes back.
type Method[Request, Response any] string

// Caller opens streams to the master.
type Caller interface {
	Open() (net.Conn, error)
}

type callHeader struct {
	Method string
	ID     wire.CallID
}

const maxCallHeaderBytes = 4 << 10

type callIDKey struct{}

// CallIDOf returns the ID of the call that a handler's context belongs to.
func CallIDOf(ctx context.Context) wire.CallID {
	id, _ := ctx.Value(callIDKey{}).(wire.CallID)
	return id
}

type reply[Response any] struct {
	Err      *wire.Error
	Response Response
}

// Call makes the call. Through a [Client] it outlasts a change of leader, by repeating
// it. Every method is safe to repeat, if need be by its [wire.CallID].
func (m Method[Request, Response]) Call(ctx context.Context, master Caller, request Request) (Response, error) {
	var awaySince time.Time
	for id := wire.CallID(rand.Uint64()); ; {
		response, err := m.call(ctx, master, id, request)
		if client, ok := master.(*Client); !ok || !client.awaitMaster(ctx, err, &awaySince) {
			return response, err
		}
	}
}

// CallOnce makes the call once. If it fails with [wire.ErrMasterAway], the master may
// or may not have acted on it.
func (m Method[Request, Response]) CallOnce(ctx context.Context, master Caller, request Request) (Response, error) {
	return m.call(ctx, master, 0, request)
}

func (m Method[Request, Response]) call(ctx context.Context, master Caller, id wire.CallID, request Request) (Response, error) {
	var answer reply[Response]
	open := master.Open
	if client, ok := master.(*Client); ok {
		open = func() (net.Conn, error) { return client.open(ctx) }
	}
	stream, err := open()
	if err != nil {
		return answer.Response, unanswered(ctx, err)
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.SetDeadline(time.Now()) })()
	if err = wire.Send(stream, callHeader{string(m), id}); err == nil {
		err = wire.Send(stream, request)
	}
	if err == nil {
		answer, err = wire.Receive[reply[Response]](stream)
	}
	if err != nil {
		return answer.Response, unanswered(ctx, err)
	}
	return answer.Response, answer.Err.Err()
}

func unanswered(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, wire.ErrUnavailable) && !errors.Is(err, wire.ErrMasterAway):
		return wire.Errorf(wire.ErrMasterAway, "%v", err)
	case wire.Portable(err).Code != "":
		return err
	}
	return wire.Errorf(wire.ErrMasterAway, "lost the connection to the master: %v", err)
}

// Router holds the handlers of methods.
type Router map[string]func(context.Context, net.Conn) error

// Handle makes answer the method's handler. Its context ends if the caller
// gives up.
func (m Method[Request, Response]) Handle(router Router, answer func(context.Context, Request) (Response, error)) {
	router[string(m)] = func(ctx context.Context, stream net.Conn) error {
		request, err := wire.Receive[Request](stream)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() {
			_, _ = stream.Read(make([]byte, 1)) // callers send nothing more
			cancel()
		}()
		response, err := answer(ctx, request)
		return wire.Send(stream, reply[Response]{wire.Portable(err), response})
	}
}

// Guard makes every method that the router has so far wait for check, and fail if that does.
func (r Router) Guard(check func(context.Context) error) {
	for name, handler := range r {
		r[name] = func(ctx context.Context, stream net.Conn) error {
			if err := check(ctx); err != nil {
				return err
			}
			return handler(ctx, stream)
		}
	}
}

// Serve answers the calls of a session until it ends.
func (r Router) Serve(ctx context.Context, session *yamux.Session) { r.Relay(ctx, session, nil) }

// Relay is [Router.Serve], except that it passes the calls of all other methods on.
func (r Router) Relay(ctx context.Context, session *yamux.Session, master Caller) {
	var calls sync.WaitGroup
	defer calls.Wait()
	for {
		stream, err := session.Accept()
		if err != nil {
			return
		}
		calls.Go(func() {
			defer stream.Close()
			if err := r.answer(ctx, stream, master); err != nil {
				_ = wire.Send(stream, map[string]*wire.Error{"Err": wire.Portable(err)}) // a reply of any type
			}
		})
	}
}

func (r Router) answer(ctx context.Context, stream net.Conn, master Caller) error {
	header, err := wire.ReceiveUpTo[callHeader](stream, maxCallHeaderBytes)
	if err != nil {
		return err
	}
	if handler := r[header.Method]; handler != nil {
		return handler(context.WithValue(ctx, callIDKey{}, header.ID), stream)
	} else if master != nil {
		pass(header, stream, master)
		return nil
	}
	return fmt.Errorf("%w: the master has no method %q", wire.ErrInvalid, header.Method)
}

// pass connects a call to the master. Either end sees a break as a short frame.
func pass(header callHeader, call net.Conn, master Caller) {
	onward, err := master.Open()
	if err != nil {
		return
	}
	defer onward.Close()
	if wire.Send(onward, header) != nil {
		return
	}
	go func() {
		_, _ = io.CopyBuffer(onward, call, make([]byte, 4<<10))
		onward.Close()
	}()
	_, _ = io.CopyBuffer(call, onward, make([]byte, 4<<10))
}

package wire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// Method is a call that the master answers. Each call has a stream to itself:
// the method's name and the request go out, and one reply comes back.
type Method[Request, Response any] string

// None is the request or response of a method that has none.
type None struct{}

// Caller opens streams to the master.
type Caller interface {
	Open() (net.Conn, error)
}

type reply[Response any] struct {
	Err      *Error
	Response Response
}

// Call is for requests that are safe to repeat. Through a [Client], it outlasts a
// restart of the master.
func (m Method[Request, Response]) Call(ctx context.Context, master Caller, request Request) (Response, error) {
	var awaySince time.Time
	for {
		response, err := m.CallOnce(ctx, master, request)
		if client, ok := master.(*Client); !ok || !client.awaitMaster(ctx, err, &awaySince) {
			return response, err
		}
	}
}

// CallOnce makes the call once. If it fails with [ErrMasterAway], the master may
// or may not have acted on it.
func (m Method[Request, Response]) CallOnce(ctx context.Context, master Caller, request Request) (Response, error) {
	var answer reply[Response]
	stream, err := master.Open()
	if err != nil {
		return answer.Response, unanswered(ctx, err)
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.SetDeadline(time.Now()) })()
	if err = Send(stream, string(m)); err == nil {
		err = Send(stream, request)
	}
	if err == nil {
		answer, err = Receive[reply[Response]](stream)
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
	case errors.Is(err, ErrUnavailable):
		return Errorf(ErrMasterAway, "%v", err)
	case Portable(err).Code != "":
		return err
	}
	return Errorf(ErrMasterAway, "lost the connection to the master: %v", err)
}

// Router holds the handlers of methods.
type Router map[string]func(context.Context, net.Conn) error

// Handle makes answer the method's handler. Its context ends if the caller
// gives up.
func (m Method[Request, Response]) Handle(router Router, answer func(context.Context, Request) (Response, error)) {
	router[string(m)] = func(ctx context.Context, stream net.Conn) error {
		request, err := Receive[Request](stream)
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
		return Send(stream, reply[Response]{Portable(err), response})
	}
}

// Serve answers the calls of a session until it ends.
func (r Router) Serve(ctx context.Context, session *yamux.Session) {
	var calls sync.WaitGroup
	defer calls.Wait()
	for {
		stream, err := session.Accept()
		if err != nil {
			return
		}
		calls.Go(func() {
			defer stream.Close()
			if err := r.answer(ctx, stream); err != nil {
				_ = Send(stream, map[string]*Error{"Err": Portable(err)}) // a reply of any type
			}
		})
	}
}

func (r Router) answer(ctx context.Context, stream net.Conn) error {
	name, err := receiveUpTo[string](stream, maxHandshakeBytes)
	if err != nil {
		return err
	}
	if handler := r[name]; handler != nil {
		return handler(ctx, stream)
	}
	return fmt.Errorf("%w: the master has no method %q", ErrInvalid, name)
}

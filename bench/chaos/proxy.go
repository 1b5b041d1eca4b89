package chaos

import (
	"context"
	"io"
	"net"
	"sync"

	"mrw/wire"
)

// proxy stands between a worker and its peers, like a cable that can be pulled.
type proxy struct {
	address string
	life    context.Context

	mu     sync.Mutex
	target wire.Address
	link   context.Context // ends when the proxy is cut
	unplug context.CancelFunc
}

// startProxy returns a proxy that is cut, and that ends with ctx.
func startProxy(ctx context.Context) (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	p := &proxy{address: listener.Addr().String(), life: ctx}
	p.connect("")
	p.cut()
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.relay(conn)
		}
	}()
	return p, nil
}

func (p *proxy) connect(target wire.Address) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = target
	p.link, p.unplug = context.WithCancel(p.life)
}

func (p *proxy) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unplug()
}

func (p *proxy) relay(outside net.Conn) {
	defer outside.Close()
	p.mu.Lock()
	target := p.target
	link, hangUp := context.WithCancel(p.link)
	p.mu.Unlock()
	defer hangUp()
	inside, err := new(net.Dialer).DialContext(link, "tcp", string(target))
	if err != nil {
		return
	}
	defer inside.Close()
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		hangUp()
	}
	go pump(inside, outside)
	go pump(outside, inside)
	<-link.Done()
}

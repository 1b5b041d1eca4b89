package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"mrw/internal/wait"
	"mrw/wire"
)

// PortConfig says where a node listens and what it tells its peers.
type PortConfig struct {
	Token       Token
	Cluster     wire.ClusterID
	Generations *GenerationTracker
	// Admit, if set, may refuse a node of the cluster before either has heard of the other's generation.
	Admit  func(Caller) error
	Master wire.MasterID // if the node is one
	Listen wire.Address
	// Advertise defaults to Listen or, if that is every interface, to Guess and
	// then to the machine's own addresses. Port 0 stands for the bound port.
	Advertise wire.Address
	Guess     wire.Address
	Log       *slog.Logger
}

// Caller describes a node that has dialed a port.
type Caller struct {
	Generation wire.Generation
	Peers      []wire.Address // its own address or, if it does not listen yet, those that it remembers
}

// Handler serves one connection, which is closed when it returns or ctx ends.
type Handler func(ctx context.Context, conn net.Conn)

// Port is a node's one port number: TCP for every service, and UDP for gossip.
type Port struct {
	Config  PortConfig
	Address wire.Address // as advertised
	Dialer  *Dialer
	UDP     net.PacketConn // for gossip
	HTTP    *http.ServeMux
	// FindLeader answers callers who want the leader: with the masters' addresses, and with
	// an error unless this node leads. It must not be changed once Serve runs.
	FindLeader func() ([]wire.Address, error)

	tcp        net.Listener
	handlers   map[Service]Handler
	pending    pendingHandshakes
	complaints rate.Sometimes // so that strangers cannot fill the log
}

// Listen binds a port. Add services with Handle, then call Serve.
func Listen(config PortConfig) (*Port, error) {
	tcp, udp, err := bind(config.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", config.Listen, innermost(err))
	}
	config.Generations = cmp.Or(config.Generations, new(GenerationTracker))
	p := &Port{
		Address:    config.advertised(tcp.Addr()),
		Dialer:     NewDialer(config.Token, config.Cluster).WithTracker(config.Generations),
		FindLeader: func() ([]wire.Address, error) { return nil, nil },
		complaints: rate.Sometimes{First: 10, Interval: 10 * time.Second},
		Config:     config,
		tcp:        tcp,
		UDP:        udp,
		HTTP:       http.NewServeMux(),
	}
	p.Dialer.peers = []wire.Address{p.Address}
	p.handlers = map[Service]Handler{ServiceProbe: func(context.Context, net.Conn) {}, ServiceHTTP: p.serveHTTP}
	return p, nil
}

func bind(address wire.Address) (tcp net.Listener, udp net.PacketConn, err error) {
	for range 8 { // a port that the kernel chose for TCP may be taken for UDP
		if tcp, err = net.Listen("tcp", string(address)); err != nil {
			break
		}
		if udp, err = net.ListenPacket("udp", tcp.Addr().String()); err == nil {
			break
		}
		tcp.Close()
	}
	return tcp, udp, err
}

func (c PortConfig) advertised(bound net.Addr) wire.Address {
	address := c.Advertise
	switch {
	case address != "":
	case !ipOf(bound).IsUnspecified():
		return wire.Address(bound.String())
	case c.Guess != "":
		address = c.Guess
	default:
		address = machineAddress()
	}
	if address == address.WithPort(0) {
		return address.WithPort(bound.(*net.TCPAddr).Port)
	}
	return address
}

// LocalAddress is where other processes on this machine reach the port.
func (p *Port) LocalAddress() wire.Address {
	if bound := p.tcp.Addr().(*net.TCPAddr); bound.IP.IsUnspecified() {
		return wire.Address("127.0.0.1:0").WithPort(bound.Port)
	}
	return wire.Address(p.tcp.Addr().String())
}

// Handle adds a service. It must not be called once Serve runs.
func (p *Port) Handle(service Service, handler Handler) { p.handlers[service] = handler }

// Close gives the port back.
func (p *Port) Close() {
	p.tcp.Close()
	p.UDP.Close()
}

// Serve accepts connections until ctx ends, then waits for their handlers.
func (p *Port) Serve(ctx context.Context) {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	defer context.AfterFunc(ctx, p.Close)()
	for {
		socket, err := p.tcp.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			p.Config.Log.Warn("cannot accept a connection", "error", err)
			_ = wait.Sleep(ctx, 100*time.Millisecond) // out of descriptors, until some close
			continue
		}
		caller := p.pending.add(socket)
		handlers.Go(func() {
			defer socket.Close()
			defer context.AfterFunc(ctx, func() { socket.Close() })()
			if conn, handler, err := p.handshake(caller); err == nil {
				handler(ctx, conn)
			} else if ctx.Err() == nil && wire.IsRefusal(err) {
				p.complaints.Do(func() { p.Config.Log.Warn("refused a connection", "from", socket.RemoteAddr(), "reason", err) })
			}
		})
	}
}

// A stranger is most often a browser, so the refusal is valid HTTP.
const strangerRefusal = "HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n" +
	"This port belongs to an mrw cluster. Use the mrw command with the cluster's token.\n"

func (p *Port) handshake(socket *pendingConn) (net.Conn, Handler, error) {
	defer p.pending.remove(socket)
	if err := socket.SetDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return nil, nil, err
	}
	conn := tls.Server(socket, p.Dialer.tls)
	first := make([]byte, 1)
	_, err := io.ReadFull(conn, first)
	if _, notTLS := errors.AsType[tls.RecordHeaderError](err); notTLS {
		_, _ = io.WriteString(socket, strangerRefusal)
		return nil, nil, wire.ErrStranger
	} else if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return nil, nil, wire.ErrWrongToken // the dialer is first to see that the keys differ
	} else if err != nil {
		return nil, nil, err
	}
	whole := io.MultiReader(bytes.NewReader(first), conn)
	if first[0] != 0 { // with which the size of a hello starts
		return readAheadConn{conn, whole}, p.serveHTTP, socket.SetDeadline(time.Time{})
	}
	request, err := wire.ReceiveUpTo[hello](whole, maxHandshakeBytes)
	if err != nil {
		return nil, nil, err
	}
	answer, refusal := p.answer(request)
	answer.Refusal = wire.Portable(refusal)
	return conn, p.handlers[request.Service], errors.Join(refusal, wire.Send(conn, answer), socket.SetDeadline(time.Time{}))
}

func (p *Port) answer(request hello) (_ welcome, refusal error) {
	if request.Version == ProtocolVersion && request.Cluster != "" && request.Cluster == p.Config.Cluster && request.Role != "" {
		if p.Config.Admit != nil {
			if err := p.Config.Admit(Caller{request.Generation, request.Peers}); err != nil {
				return welcome{}, err
			}
		}
		if request.Role == member {
			p.Config.Generations.hear(request.Generation)
		}
	}
	answer := welcome{Cluster: p.Config.Cluster, Generation: p.Config.Generations.Newest(), Address: p.Address, Master: p.Config.Master}
	refusal = p.check(request)
	if refusal == nil && request.Service.NeedsLeader() {
		answer.Masters, refusal = p.FindLeader()
	} else if refusal == nil && request.Service == ServiceProbe {
		answer.Masters, _ = p.FindLeader() // the error only says that this node does not lead
	}
	if refusal == nil && p.handlers[request.Service] == nil {
		refusal = wire.Errorf(wire.ErrInvalid, "it has no %s service", request.Service)
	}
	return answer, refusal
}

// readAheadConn is a connection whose first bytes have been read already.
type readAheadConn struct {
	net.Conn
	whole io.Reader
}

func (c readAheadConn) Read(p []byte) (int, error) { return c.whole.Read(p) }

func (p *Port) check(request hello) error {
	switch {
	case request.Version != ProtocolVersion:
		return wire.Errorf(wire.ErrVersion, "it speaks protocol version %d and the caller %d: run the same mrw on every machine",
			ProtocolVersion, request.Version)
	case p.Config.Master != "" && p.Config.Cluster == "":
		return wire.Errorf(wire.ErrNoCluster, "it is a new master, and is waiting for its peers")
	case request.Cluster != "" && request.Cluster != p.Config.Cluster:
		return wire.Errorf(wire.ErrOtherCluster, "it belongs to cluster %s and the caller to cluster %s", p.Config.Cluster, request.Cluster)
	case p.Config.Master != "" && p.Config.Generations.hasHeardOfNewer():
		return wire.Errorf(wire.ErrUnavailable, "it is a master that has been replaced")
	}
	return nil
}

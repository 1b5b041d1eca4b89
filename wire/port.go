package wire

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// PortConfig says where a node listens and what it tells its peers.
type PortConfig struct {
	Token   Token
	Cluster ClusterID
	Lineage *Lineage
	Master  MasterID // if the node is one
	Listen  Address
	// Advertise defaults to Listen or, if that is every interface, to Guess and
	// then to the machine's own addresses. Port 0 stands for the bound port.
	Advertise Address
	Guess     Address
	Log       *slog.Logger
}

// Handler serves one connection, which is closed when it returns or ctx ends.
type Handler func(ctx context.Context, conn net.Conn)

// Port is a node's one port number: TCP for every service, and UDP for gossip.
type Port struct {
	Address Address // as advertised
	Dialer  *Dialer
	// Guide answers callers who want the leader: with the masters' addresses, and with
	// an error unless this node leads. It must not be changed once Serve runs.
	Guide func() ([]Address, error)

	config     PortConfig
	generation Generation // in which the node started
	tcp        net.Listener
	udp        net.PacketConn
	handlers   map[Service]Handler
	lobby      lobby
	complaints rate.Sometimes // so that strangers cannot fill the log
}

// Listen binds a port. Add services with Handle, then call Serve.
func Listen(config PortConfig) (*Port, error) {
	tcp, udp, err := bind(config.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", config.Listen, innermost(err))
	}
	config.Lineage = cmp.Or(config.Lineage, new(Lineage))
	return &Port{
		Address:    config.advertised(tcp.Addr()),
		Dialer:     NewDialer(config.Token, config.Cluster).Of(config.Lineage),
		Guide:      func() ([]Address, error) { return nil, nil },
		complaints: rate.Sometimes{First: 10, Interval: 10 * time.Second},
		config:     config,
		generation: config.Lineage.Newest(),
		tcp:        tcp,
		udp:        udp,
		handlers:   map[Service]Handler{ServiceProbe: func(context.Context, net.Conn) {}},
	}, nil
}

func bind(address Address) (tcp net.Listener, udp net.PacketConn, err error) {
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

func (c PortConfig) advertised(bound net.Addr) Address {
	address := c.Advertise
	switch {
	case address != "":
	case !ipOf(bound).IsUnspecified():
		return Address(bound.String())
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
func (p *Port) LocalAddress() Address {
	if bound := p.tcp.Addr().(*net.TCPAddr); bound.IP.IsUnspecified() {
		return Address("127.0.0.1:0").WithPort(bound.Port)
	}
	return Address(p.tcp.Addr().String())
}

// Handle adds a service. It must not be called once Serve runs.
func (p *Port) Handle(service Service, handler Handler) { p.handlers[service] = handler }

// Close gives the port back.
func (p *Port) Close() {
	p.tcp.Close()
	p.udp.Close()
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
			p.config.Log.Warn("cannot accept a connection", "error", err)
			_ = Sleep(ctx, 100*time.Millisecond) // out of descriptors, until some close
			continue
		}
		caller := p.lobby.enter(socket)
		handlers.Go(func() {
			defer socket.Close()
			defer context.AfterFunc(ctx, func() { socket.Close() })()
			if conn, handler, err := p.greet(caller); err == nil {
				handler(ctx, conn)
			} else if ctx.Err() == nil && IsRefusal(err) {
				p.complaints.Do(func() { p.config.Log.Warn("refused a connection", "from", socket.RemoteAddr(), "reason", err) })
			}
		})
	}
}

// A stranger is most often a browser, so the refusal is valid HTTP.
const strangerRefusal = "HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n" +
	"This port belongs to an mrw cluster. Use the mrw command with the cluster's token.\n"

func (p *Port) greet(socket *guest) (net.Conn, Handler, error) {
	defer p.lobby.leave(socket)
	if err := socket.SetDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return nil, nil, err
	}
	conn := tls.Server(socket, p.Dialer.tls)
	request, err := receiveUpTo[hello](conn, maxHandshakeBytes)
	if _, notTLS := errors.AsType[tls.RecordHeaderError](err); notTLS {
		_, _ = io.WriteString(socket, strangerRefusal)
		return nil, nil, ErrStranger
	} else if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return nil, nil, ErrWrongToken // the dialer is first to see that the keys differ
	} else if err != nil {
		return nil, nil, err
	}
	if request.Version == ProtocolVersion && request.Cluster == p.config.Cluster {
		p.config.Lineage.hear(request.Generation)
	}
	answer := welcome{Cluster: p.config.Cluster, Generation: p.config.Lineage.Newest(), Address: p.Address, Master: p.config.Master}
	refusal := p.judge(request)
	if refusal == nil && request.Service.NeedsLeader() {
		answer.Masters, refusal = p.Guide()
	}
	if refusal == nil && p.handlers[request.Service] == nil {
		refusal = Errorf(ErrInvalid, "it has no %s service", request.Service)
	}
	answer.Refusal = Portable(refusal)
	return conn, p.handlers[request.Service], errors.Join(refusal, Send(conn, answer), socket.SetDeadline(time.Time{}))
}

func (p *Port) judge(request hello) error {
	switch {
	case request.Version != ProtocolVersion:
		return Errorf(ErrVersion, "it speaks protocol version %d and the caller %d: run the same mrw on every machine",
			ProtocolVersion, request.Version)
	case request.Cluster != "" && request.Cluster != p.config.Cluster:
		return Errorf(ErrOtherCluster, "it belongs to cluster %s and the caller to cluster %s", p.config.Cluster, request.Cluster)
	case p.config.Master != "" && p.config.Lineage.Newest() > p.generation:
		return Errorf(ErrUnavailable, "it is a master that has been replaced")
	}
	return nil
}

package wire

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var testToken = NewToken()

func listen(t *testing.T) *Port {
	t.Helper()
	port, err := Listen(PortConfig{Token: testToken, Cluster: "one", Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return port
}

func serve(t *testing.T, port *Port) {
	t.Helper()
	var serving sync.WaitGroup
	serving.Go(func() { port.Serve(t.Context()) })
	t.Cleanup(serving.Wait)
}

func TestHandshakeExplainsEveryRefusal(t *testing.T) {
	port := listen(t)
	serve(t, port)
	web, secureWeb := httptest.NewServer(http.NotFoundHandler()), httptest.NewUnstartedServer(http.NotFoundHandler())
	secureWeb.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	secureWeb.StartTLS()
	defer web.Close()
	defer secureWeb.Close()
	future := NewDialer(testToken, "")
	future.version++

	for name, c := range map[string]struct {
		dialer  *Dialer
		address Address
		service Service
		want    error
	}{
		"member":          {NewDialer(testToken, "one"), port.Address, ServiceProbe, nil},
		"newcomer":        {NewDialer(testToken, ""), port.Address, ServiceProbe, nil},
		"wrong token":     {NewDialer(NewToken(), ""), port.Address, ServiceProbe, ErrWrongToken},
		"other cluster":   {NewDialer(testToken, "two"), port.Address, ServiceProbe, ErrOtherCluster},
		"other version":   {future, port.Address, ServiceProbe, ErrVersion},
		"no such service": {NewDialer(testToken, ""), port.Address, ServiceClient, ErrInvalid},
		"HTTP server":     {NewDialer(testToken, ""), Address(web.Listener.Addr().String()), ServiceProbe, ErrStranger},
		"HTTPS server":    {NewDialer(testToken, ""), Address(secureWeb.Listener.Addr().String()), ServiceProbe, ErrStranger},
	} {
		conn, err := c.dialer.Dial(t.Context(), c.address, c.service)
		if !errors.Is(err, c.want) || IsRefusal(err) != (c.want != nil) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		} else if err == nil {
			conn.Close()
		}
	}
}

func TestOnlyItsOwnClusterReplacesAMaster(t *testing.T) {
	lineage := NewLineage(5, nil)
	port := must(Listen(PortConfig{Token: testToken, Cluster: "one", Lineage: lineage, Master: "m", Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)}))
	serve(t, port)
	future := NewDialer(testToken, "one").Of(NewLineage(9, nil))
	future.version++
	if _, err := future.Probe(t.Context(), port.Address); !errors.Is(err, ErrVersion) {
		t.Errorf("another version got %v", err)
	}
	for _, c := range []struct {
		cluster                      ClusterID
		told, wantCaller, wantMaster Generation
		want                         error
	}{
		{"", 9, 9, 5, nil},
		{"two", 9, 9, 5, ErrOtherCluster},
		{"two", 1, 1, 5, ErrOtherCluster},
		{"one", 1, 5, 5, nil},
		{"one", 6, 6, 6, ErrUnavailable},
		{"one", 5, 6, 6, ErrUnavailable},
	} {
		caller := NewLineage(c.told, nil)
		_, err := NewDialer(testToken, c.cluster).Of(caller).Probe(t.Context(), port.Address)
		if !errors.Is(err, c.want) || caller.Newest() != c.wantCaller || lineage.Newest() != c.wantMaster {
			t.Errorf("%+v: got %v, with the caller at %d and the master at %d", c, err, caller.Newest(), lineage.Newest())
		}
	}
}

func TestListenerChecksTheTokenItself(t *testing.T) {
	port := listen(t)
	var served atomic.Bool
	port.Handle(ServiceShuffle, func(context.Context, net.Conn) { served.Store(true) })
	serve(t, port)
	careless := NewDialer(NewToken(), "")
	careless.tls.VerifyConnection = nil
	if _, err := careless.Dial(t.Context(), port.Address, ServiceShuffle); err == nil || served.Load() {
		t.Fatalf("a caller with another token got in: error %v, served %v", err, served.Load())
	}
}

func TestBrowserIsToldWhatThePortIs(t *testing.T) {
	port := listen(t)
	serve(t, port)
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+string(port.Address), nil)
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), "mrw cluster") {
		t.Errorf("got %s: %q", response.Status, body)
	}
}

func TestDialFindsTheNodeAmongItsAddresses(t *testing.T) {
	closed, impostor, node := listen(t), listen(t), listen(t)
	closed.Close()
	node.Address = closed.Address + "," + impostor.Address + "," + node.Address
	serve(t, impostor)
	serve(t, node)
	conn, err := node.Dialer.Dial(t.Context(), node.Address, ServiceProbe)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if got, want := conn.RemoteAddr().String(), node.Address.Candidates()[2]; got != want {
		t.Errorf("reached %s, want %s", got, want)
	}
}

type deafSocket struct {
	net.PacketConn
	dropped *atomic.Int64
}

func (s deafSocket) WriteTo([]byte, net.Addr) (int, error) {
	s.dropped.Add(1)
	return 0, fs.ErrPermission
}

func TestGossipNeedsNoUDP(t *testing.T) {
	var dropped atomic.Int64
	var ports []*Port
	var nodes []*Gossip
	for i := range 3 {
		port := listen(t)
		port.udp = deafSocket{port.udp, &dropped}
		gossip, err := StartGossip(port, Node{Boot: NewID[BootID](), Name: fmt.Sprint(i), Rack: "r1", Slots: i, Address: port.Address})
		if err != nil {
			t.Fatal(err)
		}
		defer gossip.Stop()
		serve(t, port)
		ports, nodes = append(ports, port), append(nodes, gossip)
		if i == 0 {
			continue
		}
		conn, err := port.Dialer.Dial(t.Context(), ports[i-1].Address, ServiceProbe)
		if err != nil {
			t.Fatal(err)
		}
		conn.Close()
		if err := gossip.Meet(conn); err != nil {
			t.Fatal(err)
		}
	}
	for dropped.Load() == 0 {
		time.Sleep(10 * time.Millisecond) // until the first probe
	}
	members := nodes[2].Members()
	if len(members) != 3 || members[0].Address != ports[0].Address || members[1].Slots != 1 || members[1].Rack != "r1" {
		t.Errorf("the last to join knows %+v", members)
	}
}

func TestGossipRefusesOversizedMetadata(t *testing.T) {
	port := listen(t)
	defer port.Close()
	if _, err := StartGossip(port, Node{Name: strings.Repeat("n", 600)}); !errors.Is(err, ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func TestCallsKeepBytesAndErrorCodes(t *testing.T) {
	const echo Method[string, string] = "echo"
	router, abandoned := Router{}, make(chan None)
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
	port := listen(t)
	port.Handle(ServiceClient, func(ctx context.Context, conn net.Conn) { router.Serve(ctx, ListenerSession(conn)) })
	serve(t, port)
	client := NewClient(testToken, port.Address)
	defer client.Close()

	if got, err := echo.Call(t.Context(), client, "\xff\x00é"); got != "\xff\x00é" || err != nil {
		t.Errorf("echo: %q, %v", got, err)
	}
	if _, err := echo.Call(t.Context(), client, "missing"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing: %v", err)
	}
	if _, err := Method[string, string]("other").Call(t.Context(), client, ""); !errors.Is(err, ErrInvalid) {
		t.Errorf("unknown method: %v", err)
	}
	if _, err := echo.Call(ctx, client, "hang"); !errors.Is(err, context.Canceled) {
		t.Errorf("abandoned call: %v", err)
	}
	<-abandoned
}

func TestReceiveRefusesBadFrames(t *testing.T) {
	var whole bytes.Buffer
	if err := Send(&whole, "text"); err != nil {
		t.Fatal(err)
	}
	for want, frame := range map[error][]byte{
		io.EOF:              nil,
		io.ErrUnexpectedEOF: whole.Bytes()[:whole.Len()-1],
		ErrInvalid:          binary.BigEndian.AppendUint32(nil, MaxMessageBytes+1),
		ErrCorrupt:          {0, 0, 0, 1, 0xc1},
	} {
		if _, err := Receive[string](bytes.NewReader(frame)); !errors.Is(err, want) {
			t.Errorf("frame %x: got %v, want %v", frame, err, want)
		}
	}
}

func FuzzHandshake(f *testing.F) {
	var seed bytes.Buffer
	_ = Send(&seed, hello{ProtocolVersion, "one", ServiceProbe, 1})
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, frame []byte) {
		if got, err := receiveUpTo[hello](bytes.NewReader(frame), maxHandshakeBytes); err == nil {
			if again, err := Unmarshal[hello](Marshal(got)); err != nil || again != got {
				t.Errorf("%+v came back as %+v, %v", got, again, err)
			}
		}
	})
}

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]Address{
		"host": "host:7", "host:9": "host:9", ":9": ":9", "10.1.2.3": "10.1.2.3:7", "::1": "[::1]:7", "[::1]:9": "[::1]:9", "[::1]": "[::1]:7",
		"": "", "host:port": "", "host:70000": "", "http://host:9": "", "a:1,b:2": "",
	} {
		if got, err := ParseAddress(text, 7); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestAdvertisedAddress(t *testing.T) {
	everywhere, one := &net.TCPAddr{IP: net.IPv6unspecified, Port: 9}, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 2), Port: 9}
	got := []Address{
		PortConfig{Guess: "10.0.0.1:0,10.1.0.1:0"}.advertised(everywhere),
		PortConfig{Guess: "10.0.0.1:0"}.advertised(one),
		PortConfig{Advertise: "host:0"}.advertised(one),
		PortConfig{Advertise: "host:5"}.advertised(one),
	}
	if want := []Address{"10.0.0.1:9,10.1.0.1:9", "127.0.0.2:9", "host:9", "host:5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTokenSurvivesEditorsAndStaysOutOfLogs(t *testing.T) {
	if got, err := ParseToken("\ufeff" + string(testToken) + " \r\n"); got != testToken || err != nil {
		t.Errorf("a token as Notepad saves it: %v", err)
	}
	if _, err := ParseToken("hunter2"); !errors.Is(err, ErrWrongToken) {
		t.Errorf("a guessable token: %v", err)
	}
	if printed := fmt.Sprintf("%v %+v", testToken, PortConfig{Token: testToken}); strings.Contains(printed, string(testToken)) {
		t.Errorf("the token was printed")
	}
}

func TestFieldsHiddenFromJSONStillTravel(t *testing.T) {
	want := Failure{Reading: "in", Source: AttemptID{Job: "j", Try: 2}}
	if got, err := Unmarshal[Failure](Marshal(want)); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestIdlersCannotKeepAMemberOut(t *testing.T) {
	port := listen(t)
	serve(t, port)
	var idlers []net.Conn
	for range maxInLobby + 50 {
		idler := must(net.Dial("tcp", string(port.Address)))
		defer idler.Close()
		idlers = append(idlers, idler)
	}
	conn, err := port.Dialer.Dial(t.Context(), port.Address, ServiceProbe)
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
	port.lobby.mu.Lock()
	defer port.lobby.mu.Unlock()
	if _, err := idlers[0].Read(make([]byte, 1)); !errors.Is(err, io.EOF) || port.lobby.guests.Len() > maxInLobby {
		t.Errorf("the oldest idler got %v, and %d are held", err, port.lobby.guests.Len())
	}
}

func TestLocatorPassesOverASilentLeader(t *testing.T) {
	frozen, follower, heir := listen(t), listen(t), listen(t)
	defer frozen.Close() // it never serves
	var asked atomic.Int64
	follower.Guide = func() ([]Address, error) {
		if asked.Add(1) < 3 {
			return []Address{frozen.Address}, ErrNoLeader
		}
		return []Address{heir.Address}, ErrNoLeader
	}
	heir.Handle(ServiceClient, func(context.Context, net.Conn) {})
	serve(t, follower)
	serve(t, heir)
	conn, err := NewLocator(follower.Dialer, follower.Address).Dial(t.Context(), ServiceClient)
	if err != nil || conn.Address != heir.Address {
		t.Fatalf("reached %v, %v", conn, err)
	}
	conn.Close()
}

func TestMapOutputsTravelWhole(t *testing.T) {
	attempt := func(index int) AttemptID { return AttemptID{"j", TaskID{Map, 2, index}, 1 << 40, index + 1} }
	for _, want := range []MapOutputs{nil, {{attempt(0), 1<<64 - 1, "a", "x:1", false}, {attempt(999_999), 0, "b", "y:1", true}, {attempt(3), 7, "a", "x:1", false}}} {
		if got, err := Unmarshal[MapOutputs](Marshal(want)); !slices.Equal(got, want) || err != nil {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

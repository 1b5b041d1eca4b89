package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"mrw/wire"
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
		address wire.Address
		service Service
		want    error
	}{
		"member":          {NewDialer(testToken, "one"), port.Address, ServiceProbe, nil},
		"newcomer":        {NewDialer(testToken, ""), port.Address, ServiceProbe, nil},
		"wrong token":     {NewDialer(NewToken(), ""), port.Address, ServiceProbe, wire.ErrWrongToken},
		"other cluster":   {NewDialer(testToken, "two"), port.Address, ServiceProbe, wire.ErrOtherCluster},
		"other version":   {future, port.Address, ServiceProbe, wire.ErrVersion},
		"no such service": {NewDialer(testToken, ""), port.Address, ServiceClient, wire.ErrInvalid},
		"HTTP server":     {NewDialer(testToken, ""), wire.Address(web.Listener.Addr().String()), ServiceProbe, wire.ErrStranger},
		"HTTPS server":    {NewDialer(testToken, ""), wire.Address(secureWeb.Listener.Addr().String()), ServiceProbe, wire.ErrStranger},
	} {
		conn, err := c.dialer.Dial(t.Context(), c.address, c.service)
		if !errors.Is(err, c.want) || wire.IsRefusal(err) != (c.want != nil) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		} else if err == nil {
			conn.Close()
		}
	}
}

func TestOnlyItsOwnClusterReplacesAMaster(t *testing.T) {
	generations := NewGenerationTracker(5, nil)
	port := must(Listen(PortConfig{Token: testToken, Cluster: "one", Generations: generations, Master: "m", Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)}))
	serve(t, port)
	future := NewDialer(testToken, "one").WithTracker(NewGenerationTracker(9, nil))
	future.version++
	if _, err := future.Probe(t.Context(), port.Address); !errors.Is(err, wire.ErrVersion) {
		t.Errorf("another version got %v", err)
	}
	for _, c := range []struct {
		cluster                      wire.ClusterID
		told, wantCaller, wantMaster wire.Generation
		want                         error
	}{
		{"", 9, 9, 5, nil},
		{"two", 9, 9, 5, wire.ErrOtherCluster},
		{"two", 1, 1, 5, wire.ErrOtherCluster},
		{"one", 1, 5, 5, nil},
		{"one", 6, 6, 6, wire.ErrUnavailable},
		{"one", 5, 6, 6, wire.ErrUnavailable},
	} {
		caller := NewGenerationTracker(c.told, nil)
		_, err := NewDialer(testToken, c.cluster).WithTracker(caller).Probe(t.Context(), port.Address)
		if !errors.Is(err, c.want) || caller.Newest() != c.wantCaller || generations.Newest() != c.wantMaster {
			t.Errorf("%+v: got %v, with the caller at %d and the master at %d", c, err, caller.Newest(), generations.Newest())
		}
	}
}

func TestListenerChecksTheTokenItself(t *testing.T) {
	port := listen(t)
	var served atomic.Bool
	port.Handle(ServiceClient, func(context.Context, net.Conn) { served.Store(true) })
	serve(t, port)
	careless := NewDialer(NewToken(), "")
	careless.tls.VerifyConnection = nil
	if _, err := careless.Dial(t.Context(), port.Address, ServiceClient); err == nil || served.Load() {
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

func FuzzHandshake(f *testing.F) {
	var seed bytes.Buffer
	_ = wire.Send(&seed, hello{ProtocolVersion, "one", ServiceProbe, 1, member, nil})
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, frame []byte) {
		if got, err := wire.ReceiveUpTo[hello](bytes.NewReader(frame), maxHandshakeBytes); err == nil {
			if again, err := wire.Unmarshal[hello](wire.Marshal(got)); err != nil || !reflect.DeepEqual(again, got) {
				t.Errorf("%+v came back as %+v, %v", got, again, err)
			}
		}
	})
}

func TestAdvertisedAddress(t *testing.T) {
	everywhere, one := &net.TCPAddr{IP: net.IPv6unspecified, Port: 9}, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 2), Port: 9}
	got := []wire.Address{
		PortConfig{Guess: "10.0.0.1:0,10.1.0.1:0"}.advertised(everywhere),
		PortConfig{Guess: "10.0.0.1:0"}.advertised(one),
		PortConfig{Advertise: "host:0"}.advertised(one),
		PortConfig{Advertise: "host:5"}.advertised(one),
	}
	if want := []wire.Address{"10.0.0.1:9,10.1.0.1:9", "127.0.0.2:9", "host:9", "host:5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTokenSurvivesEditorsAndStaysOutOfLogs(t *testing.T) {
	if got, err := ParseToken("\ufeff" + string(testToken) + " \r\n"); got != testToken || err != nil {
		t.Errorf("a token as Notepad saves it: %v", err)
	}
	if _, err := ParseToken("hunter2"); !errors.Is(err, wire.ErrWrongToken) {
		t.Errorf("a guessable token: %v", err)
	}
	if printed := fmt.Sprintf("%v %+v", testToken, PortConfig{Token: testToken}); strings.Contains(printed, string(testToken)) {
		t.Errorf("the token was printed")
	}
}

func TestIdlersCannotKeepAMemberOut(t *testing.T) {
	port := listen(t)
	serve(t, port)
	var idlers []net.Conn
	for range maxPending + 50 {
		idler := must(net.Dial("tcp", string(port.Address)))
		defer idler.Close()
		idlers = append(idlers, idler)
	}
	conn, err := port.Dialer.Dial(t.Context(), port.Address, ServiceProbe)
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
	port.pending.mu.Lock()
	defer port.pending.mu.Unlock()
	if _, err := idlers[0].Read(make([]byte, 1)); !errors.Is(err, io.EOF) || port.pending.conns.Len() > maxPending {
		t.Errorf("the oldest idler got %v, and %d are held", err, port.pending.conns.Len())
	}
}

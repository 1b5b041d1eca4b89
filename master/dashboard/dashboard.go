// Package dashboard shows a cluster in a browser, and to Prometheus. It is only a client
// of the masters, so it runs anywhere, changes nothing, and outlives a leader.
package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"mrw/wire"
)

// DefaultPort is where a dashboard listens unless it is taken.
const DefaultPort = 7080

// Key opens a dashboard, and nothing else.
type Key string

// NewKey returns a random key.
func NewKey() Key { return Key(strings.ToLower(rand.Text())) }

// Server is a running dashboard.
type Server struct {
	// Link opens it.
	Link string

	client *wire.Client
	vitals vitals
	http   *http.Server
}

// Start serves a dashboard on a loopback address or, if that is empty, on the default port or else any.
func Start(client *wire.Client, address wire.Address, key Key) (*Server, error) {
	listener, err := listen(address)
	if err != nil {
		return nil, err
	}
	s := &Server{Link: fmt.Sprintf("http://%s/?key=%s", listener.Addr(), url.QueryEscape(string(key))), client: client}
	s.http = &http.Server{
		Handler: guard(key, s.routes()), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug),
	}
	go func() { _ = s.http.Serve(listener) }() // it ends when it is closed
	return s, nil
}

// JobLink opens the dashboard at a job's page.
func (s *Server) JobLink(job wire.JobID) string { return s.Link + "#job?id=" + string(job) }

// Stop ends the dashboard.
func (s *Server) Stop() { s.http.Close() }

func listen(address wire.Address) (net.Listener, error) {
	if address == "" {
		listener, err := listen(wire.Address(fmt.Sprint("127.0.0.1:", DefaultPort)))
		if errors.Is(err, syscall.EADDRINUSE) {
			return listen("127.0.0.1:0")
		}
		return listener, err
	}
	if !address.IsLoopback() { // it has no TLS
		return nil, wire.Errorf(wire.ErrInvalid, "the dashboard listens only on loopback, and not on %s", address)
	}
	return net.Listen("tcp", string(address))
}

// patience is how long a request waits for a leader. The page asks again.
const patience = 5 * time.Second

// guard takes the key from the link or from a header, and never from a cookie, which a
// browser would also send to every other port of the machine.
func guard(key Key, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY",
		} {
			w.Header().Set(name, value)
		}
		given, inHeader := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if !inHeader {
			given = r.URL.Query().Get("key")
		}
		if subtle.ConstantTimeCompare([]byte(given), []byte(key)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "This dashboard needs its key. Open the link that mrw printed.", http.StatusUnauthorized)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

package wire

import (
	"container/list"
	"io"
	"net"
	"sync"
)

// Together these bound what callers without the token can make a node hold.
const (
	maxInLobby    = 512
	maxLobbyBytes = 16 << 10 // several times what the two handshakes take
)

// lobby holds the connections that have yet to prove the token. When it is full the
// oldest is dropped: a member is through in milliseconds, so idlers cannot keep it out.
type lobby struct {
	mu     sync.Mutex
	guests list.List
}

// guest is a connection that can read only so much until it leaves the lobby.
type guest struct {
	net.Conn
	place     *list.Element
	allowance io.Reader
}

func (g *guest) Read(p []byte) (int, error) { return g.allowance.Read(p) }

func (l *lobby) enter(socket net.Conn) *guest {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.guests.Len() == maxInLobby {
		l.guests.Remove(l.guests.Front()).(net.Conn).Close()
	}
	return &guest{socket, l.guests.PushBack(socket), io.LimitReader(socket, maxLobbyBytes)}
}

func (l *lobby) leave(g *guest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.guests.Remove(g.place)
	g.allowance = g.Conn
}

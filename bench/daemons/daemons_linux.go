package daemons

import (
	"net/netip"
	"sync"
	"syscall"

	"mrw/wire"
)

// A daemon hears no Ctrl-C of its own, and does not outlive the program that started it.
func daemonAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// ReservePort keeps the kernel from giving the port of a stopped node to a connection, or to a listener that asks for any port.
// Connections to it are still refused, and the node can listen there again. If the port is taken already, it does nothing.
func ReservePort(address wire.Address) (release func()) {
	at, err := netip.ParseAddrPort(string(address))
	if err != nil || !at.Addr().Is4() {
		return func() {}
	}
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return func() {}
	}
	_ = syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1) // as Go's listeners do, so both may bind it
	_ = syscall.Bind(socket, &syscall.SockaddrInet4{Addr: at.Addr().As4(), Port: int(at.Port())})
	return sync.OnceFunc(func() { _ = syscall.Close(socket) })
}

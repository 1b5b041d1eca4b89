package daemons

import (
	"errors"
	"net"
	"syscall"
	"testing"

	"mrw/wire"
)

func TestAReservedPortIsOnlyForItsListener(t *testing.T) {
	listener, err := net.Listen("tcp", loopback)
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr()
	listener.Close()
	defer ReservePort(wire.Address(address.String()))()

	if _, err := (&net.Dialer{LocalAddr: address}).Dial("tcp", address.String()); !errors.Is(err, syscall.EADDRINUSE) {
		t.Errorf("a connection from the port: %v", err)
	}
	if _, err := net.Dial("tcp", address.String()); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("a connection to the port: %v", err)
	}
	if listener, err = net.Listen("tcp", address.String()); err != nil {
		t.Fatal(err)
	}
	listener.Close()
}

package daemons

import (
	"syscall"

	"mrw/wire"
)

// A daemon hears no Ctrl-C of its own.
func daemonAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// ReservePort does nothing, because on macOS the node itself could not listen on a port that is held for it.
func ReservePort(wire.Address) (release func()) { return func() {} }

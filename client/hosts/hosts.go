// Package hosts reads the file that names a cluster's machines. Each line is
//
//	DESTINATION [master] [worker] [OPTION=VALUE]... [# comment]
package hosts

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mrw/wire"
)

// Role is a kind of node.
type Role string

// The roles, which are also words of the file.
const (
	Master Role = "master"
	Worker Role = "worker"
)

// Host is a line of the file. Zero values stand for the nodes' own defaults.
type Host struct {
	Destination string // as ssh takes it
	Name        string // of its worker, and of the host in messages; unique in the file
	Line        int
	Roles       []Role // as the line gives them, so there may be none

	Rack   wire.Rack
	Slots  int
	Memory int64
	Disk   int64
	Dirs   []string // absolute, or starting with ~/

	MasterDir              string
	KeepTrash, RepairDelay *time.Duration

	Listen, Advertise string // hosts, with no port
	Port, MasterPort  *int   // zero is any free port
}

// HasRole reports whether the line gives the host this role. One that gives no role is a worker's.
func (h Host) HasRole(role Role) bool {
	return slices.Contains(h.Roles, role) || role == Worker && len(h.Roles) == 0
}

// ListenAddress is where the node is to listen, or empty if the line leaves that to the node.
func (h Host) ListenAddress(role Role, defaultPort int) wire.Address {
	port := h.Port
	if role == Master {
		port = h.MasterPort
	}
	if port == nil && h.Listen == "" {
		return ""
	} else if port == nil {
		port = &defaultPort
	}
	return wire.Address(net.JoinHostPort(h.Listen, strconv.Itoa(*port)))
}

// ExpandHome returns the path on this machine of a folder that a line names.
func ExpandHome(dir string) (string, error) {
	below, isInHome := strings.CutPrefix(dir, "~/")
	if !isInHome {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, below), err
}

// Error is a failure on one host.
type Error struct {
	Host string
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %v", e.Host, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

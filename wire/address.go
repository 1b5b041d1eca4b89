package wire

import (
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// The ports that nodes listen on unless told otherwise.
const (
	DefaultMasterPort = 7070
	DefaultWorkerPort = 7071
)

// Address is HOST:PORT. A node that cannot know which of its networks its peers
// are on advertises several, with commas, and a dialer finds the one that works.
type Address string

// maxCandidates keeps a node's gossip metadata under memberlist's 512 bytes.
const maxCandidates = 5

// ParseAddress reads HOST:PORT, HOST or :PORT as a user types it.
func ParseAddress(text string, defaultPort int) (Address, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host = strings.Trim(text, "[]")
		port = strconv.Itoa(defaultPort)
	}
	_, portErr := strconv.ParseUint(port, 10, 16)
	_, notIP := netip.ParseAddr(host)
	if text == "" || portErr != nil || notIP != nil && strings.ContainsAny(host, ":/, ") {
		return "", Errorf(ErrInvalid, "%q is not an address: write HOST:PORT", text)
	}
	return Address(net.JoinHostPort(host, port)), nil
}

// Candidates lists each HOST:PORT of the address, the likeliest first.
func (a Address) Candidates() []string { return strings.Split(string(a), ",") }

// Host is the host of the likeliest candidate.
func (a Address) Host() string {
	host, _, _ := net.SplitHostPort(a.Candidates()[0])
	return host
}

// IsLoopback reports whether only this machine can reach the address.
func (a Address) IsLoopback() bool {
	ip, err := netip.ParseAddr(a.Host())
	return err == nil && ip.IsLoopback()
}

// WithPort returns the same hosts with another port.
func (a Address) WithPort(port int) Address {
	candidates := a.Candidates()
	for i, candidate := range candidates {
		candidates[i] = net.JoinHostPort(Address(candidate).Host(), strconv.Itoa(port))
	}
	return Address(strings.Join(candidates, ","))
}

// machineAddress lists this machine's interfaces, with no port yet. It never
// consults the host name, which Debian points at 127.0.1.1.
func machineAddress() Address {
	var v4, v6 []string
	interfaces, _ := net.Interfaces() // with none, loopback is the answer
	for _, nic := range interfaces {
		if nic.Flags&net.FlagUp == 0 {
			continue
		}
		networks, _ := nic.Addrs()
		for _, network := range networks {
			switch prefix, err := netip.ParsePrefix(network.String()); {
			case err != nil || !prefix.Addr().IsGlobalUnicast():
			case prefix.Addr().Is4():
				v4 = append(v4, netip.AddrPortFrom(prefix.Addr(), 0).String())
			default:
				v6 = append(v6, netip.AddrPortFrom(prefix.Addr(), 0).String())
			}
		}
	}
	all := v4
	if len(all) == 0 {
		all = v6
	}
	if len(all) == 0 {
		return "127.0.0.1:0"
	}
	return Address(strings.Join(all[:min(len(all), maxCandidates)], ","))
}

func ipOf(address net.Addr) netip.Addr {
	parsed, _ := netip.ParseAddrPort(address.String())
	return parsed.Addr().Unmap()
}

// SameMachine reports whether both ends of conn are on one machine.
func SameMachine(conn net.Conn) bool {
	remote := ipOf(conn.RemoteAddr())
	return remote.IsLoopback() || remote == ipOf(conn.LocalAddr())
}

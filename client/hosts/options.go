package hosts

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"mrw/jobs/engine"
	"mrw/wire"
)

var options = map[string]func(h *Host, value string) error{
	"name": func(h *Host, value string) error { h.Name = value; return nil },
	"rack": func(h *Host, value string) error { h.Rack = wire.Rack(value); return nil },
	"slots": func(h *Host, value string) (err error) {
		h.Slots, err = parseNumber(value, 1, wire.MaxSlots)
		return err
	},
	"memory":       func(h *Host, value string) (err error) { h.Memory, err = engine.ParseSize(value); return err },
	"disk":         func(h *Host, value string) (err error) { h.Disk, err = engine.ParseSize(value); return err },
	"dir":          (*Host).addDir,
	"master-dir":   func(h *Host, value string) (err error) { h.MasterDir, err = h.parseDir(value); return err },
	"keep-trash":   func(h *Host, value string) (err error) { h.KeepTrash, err = parseDuration(value); return err },
	"repair-delay": func(h *Host, value string) (err error) { h.RepairDelay, err = parseDuration(value); return err },
	"listen":       func(h *Host, value string) (err error) { h.Listen, err = parseAddress(value); return err },
	"advertise":    func(h *Host, value string) (err error) { h.Advertise, err = parseAddress(value); return err },
	"port":         func(h *Host, value string) (err error) { h.Port, err = parsePort(value); return err },
	"master-port":  func(h *Host, value string) (err error) { h.MasterPort, err = parsePort(value); return err },
}

var workerOptions = []string{"rack", "slots", "memory", "disk", "dir", "port"}

func optionNames() string { return strings.Join(slices.Sorted(maps.Keys(options)), "=, ") + "=" }

func parseNumber(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("write a whole number from %d to %d", least, most)
	}
	return n, nil
}

func parseDuration(text string) (*time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return nil, errors.New("write a time such as 90s, 10m or 2h")
	}
	return &duration, nil
}

func parsePort(text string) (*int, error) {
	port, err := parseNumber(text, 0, 1<<16-1)
	return &port, err
}

func parseAddress(text string) (string, error) {
	if _, err := netip.ParseAddr(text); err != nil && !hostName().MatchString(text) {
		return "", errors.New("write an IP address or a host's name, and give ports with port= and master-port=")
	}
	return text, nil
}

func (h *Host) addDir(text string) error {
	dir, err := h.parseDir(text)
	h.Dirs = append(h.Dirs, dir)
	return err
}

func (h *Host) parseDir(text string) (string, error) {
	switch dir := path.Clean(text); {
	case !strings.HasPrefix(dir, "/") && !strings.HasPrefix(dir, "~/") || dir == "/":
		return "", errors.New("name a folder for the node alone, starting with / or ~/")
	case strings.Contains(dir, ",/") || strings.Contains(dir, ",~/"):
		return "", errors.New("write dir= once for each folder")
	case dir == h.MasterDir || slices.Contains(h.Dirs, dir):
		return "", errors.New("the line names that folder twice")
	default:
		return dir, nil
	}
}

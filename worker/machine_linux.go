package worker

import (
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// machineMemory is the machine's memory or, if less, what a container or systemd allows.
func machineMemory() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // fails only on a bad address
	memory := int64(info.Totalram) * int64(info.Unit)

	limits := []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}
	membership, _ := os.ReadFile("/proc/self/cgroup")
	if _, group, unified := strings.Cut(string(membership), "0::"); unified {
		for group = strings.TrimSpace(group); len(group) > 1; group = path.Dir(group) {
			limits = append(limits, path.Join("/sys/fs/cgroup", group, "memory.max"))
		}
	}
	for _, file := range limits {
		text, _ := os.ReadFile(file)
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			memory = min(memory, limit)
		}
	}
	return memory
}

func listProcesses() (list []resident) {
	all, _ := procfs.AllProcs()
	for _, process := range all {
		if stat, err := process.Stat(); err == nil { // else it has just ended
			list = append(list, resident{stat.PID, stat.PPID, int64(stat.ResidentMemory())})
		}
	}
	return list
}

func createInMemory() (*os.File, error) {
	fd, err := unix.MemfdCreate("map output", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "map output"), nil
}

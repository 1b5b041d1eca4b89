package chaos

import (
	"bytes"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// childrenOf leaves out a child that is between fork and exec, because stopping
// that would stop its parent too.
func childrenOf(parent int) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		var state string
		var itsParent, group, session, terminal, foreground int
		var flags uint
		_, err = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &itsParent, &group, &session, &terminal, &foreground, &flags)
		const forkedWithoutExec = 0x40
		if err == nil && itsParent == parent && flags&forkedWithoutExec == 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

// limitFileSize makes writes past a few kilobytes fail, in a worker and its tasks, or lifts that.
func limitFileSize(worker int, limited bool) error {
	var limit unix.Rlimit
	if err := unix.Prlimit(0, unix.RLIMIT_FSIZE, nil, &limit); err != nil {
		return err
	}
	if limited {
		limit.Cur = 4 << 10
	}
	err := unix.Prlimit(worker, unix.RLIMIT_FSIZE, &limit, nil)
	for _, pid := range childrenOf(worker) {
		_ = unix.Prlimit(pid, unix.RLIMIT_FSIZE, &limit, nil) // it may have ended
	}
	return err
}

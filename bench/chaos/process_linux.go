package chaos

import (
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// childrenOf leaves out a child that is between fork and exec, because stopping
// that would stop its parent too.
func childrenOf(parent int) (pids []int) {
	const forkedWithoutExec = 0x40
	all, _ := procfs.AllProcs()
	for _, process := range all {
		if stat, err := process.Stat(); err == nil && stat.PPID == parent && stat.Flags&forkedWithoutExec == 0 {
			pids = append(pids, stat.PID)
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

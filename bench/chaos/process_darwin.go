package chaos

import (
	"errors"

	"golang.org/x/sys/unix"
)

func childrenOf(parent int) (pids []int) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, process := range processes {
		if int(process.Eproc.Ppid) == parent {
			pids = append(pids, int(process.Proc.P_pid))
		}
	}
	return pids
}

func limitFileSize(int, bool) error {
	return errors.New("disk-full needs Linux, where one process can limit another")
}

package worker

import "golang.org/x/sys/unix"

func machineMemory() int64 {
	memory, _ := unix.SysctlUint64("hw.memsize") // zero makes the user name a budget
	return int64(memory)
}

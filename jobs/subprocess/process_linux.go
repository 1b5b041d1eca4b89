package subprocess

import (
	"errors"
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/unix"
)

// childInfo is the start of the siginfo_t that waitid(2) fills in.
type childInfo struct {
	_      [3]int32
	_      [0]uintptr // for the union's alignment
	_      [2]int32   // the process's and the user's ID
	status int32      // the exit status, or the signal
}

const childExited = 1 // CLD_EXITED

// awaitExit returns the command's exit status, or -1 if a signal ended it. It leaves the
// command a zombie until reap is called, so that its ID is not reused before its group is killed.
func awaitExit(command *exec.Cmd) (status int, reap func() error) {
	var info struct {
		_ [0]uintptr
		unix.Siginfo
	}
	err := error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		err = unix.Waitid(unix.P_PID, command.Process.Pid, &info.Siginfo, unix.WEXITED|unix.WNOWAIT, nil)
	}
	if err != nil || info.Code != childExited {
		return -1, command.Wait
	}
	return int((*childInfo)(unsafe.Pointer(&info)).status), command.Wait
}

// unreadBytes returns how much is in a pipe.
func unreadBytes(pipe *os.File) (n int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) }) // a closed pipe is empty
	}
	return n
}

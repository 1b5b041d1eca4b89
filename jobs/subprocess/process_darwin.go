package subprocess

import (
	"os"
	"os/exec"
)

// awaitExit returns the command's exit status, or -1 if a signal ended it.
// Go has no waitid for macOS, so the command has been reaped already.
func awaitExit(command *exec.Cmd) (status int, reap func() error) {
	err := command.Wait()
	return command.ProcessState.ExitCode(), func() error { return err }
}

// unreadBytes is zero, since the writing end of a pipe cannot tell.
func unreadBytes(*os.File) int { return 0 }

package deploy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"mrw/client/internal/remote"
	"mrw/internal/pidfile"
	"mrw/wire"
)

const (
	stopTimeout = time.Minute // for each signal
	// maxLogBytes is the size from which a log is set aside at the node's next start.
	maxLogBytes = 16 << 20
	// startLine begins each start's part of the log.
	startLine = "--- started by mrw up\n"
)

// spawn starts the node apart from the connection, and returns its process ID once it holds its pid file.
func (n node) spawn(ctx context.Context, l launch, seed wire.Address) (pid int, err error) {
	if info, err := os.Stat(n.file(".log")); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(n.file(".log"), n.file(".log.old")) // otherwise it grows further
	}
	log, err := os.OpenFile(n.file(".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	fmt.Fprint(log, startLine)

	args := n.command(l, seed)
	hasEnded := func() bool { return !n.unitIsActive(ctx) }
	if l.Systemd {
		err = n.startUnit(ctx, args)
	} else {
		hasEnded, err = detach(args, log)
	}
	if err != nil {
		return 0, err
	}
	err = pollFor(ctx, joinTimeout, func(context.Context) (done bool, err error) {
		if pid, err = pidfile.Holder(n.file(".pid")); pid == 0 && err == nil {
			return hasEnded(), n.exitError()
		}
		return true, err
	})
	return pid, err
}

func detach(args []string, log *os.File) (hasEnded func() bool, _ error) {
	// A core dump would hold the token.
	if err := syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}); err != nil {
		return nil, err
	}
	command := exec.Command(args[0], args[1:]...)
	command.Env = remote.Environ("SSH_AUTH_SOCK", "SSH_CLIENT", "SSH_CONNECTION")
	command.Stdout, command.Stderr, command.SysProcAttr = log, log, &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	life, ended := context.WithCancel(context.Background())
	go func() {
		defer ended()
		_ = command.Wait() // its log says why
	}()
	return func() bool { return life.Err() != nil }, nil
}

// stop ends the node's process, and removes its unit if it has one.
func (n node) stop(ctx context.Context, l launch) error {
	if l.Systemd {
		if err := n.removeUnit(ctx); err != nil {
			return err
		}
		l.Systemd = false
		if err := n.saveLaunch(l); err != nil {
			return err
		}
	}
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if err := pidfile.Signal(n.file(".pid"), signal); err != nil {
			return err
		}
		err := pollFor(ctx, stopTimeout, func(context.Context) (bool, error) {
			pid, err := pidfile.Holder(n.file(".pid"))
			return pid == 0, err
		})
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	return fmt.Errorf("its %s has not ended after SIGKILL", n.role)
}

var errorLine = regexp.MustCompile(`(?m)^(?:mrw: |panic: |fatal error: )(.*)`)

// exitError quotes the log of a node that has ended.
func (n node) exitError() error {
	said := ""
	if log, err := os.Open(n.file(".log")); err == nil {
		defer log.Close()
		_, _ = log.Seek(-64<<10, io.SeekEnd) // a shorter log is read whole
		end, _ := io.ReadAll(log)
		parts := strings.Split(string(end), startLine)
		said = parts[len(parts)-1]
	}
	if match := errorLine.FindStringSubmatch(said); match != nil {
		said = match[1]
	}
	return fmt.Errorf("its %s has exited (see %s): %s", n.role, n.file(".log"), remote.Tail(said, 1))
}

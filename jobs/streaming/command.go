package streaming

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/kballard/go-shellquote"

	"mrw/jobs/engine"
)

const pipeBuffer = 64 << 10

// run runs a command to its end. Feed is called on this goroutine, and each on another.
func (s *site) run(role string, words []string, more Properties, each func(line []byte) error, feed func(stdin *bufio.Writer) error) error {
	p, err := s.start(words, s.environment(more))
	if err != nil {
		return fmt.Errorf("the %s %s cannot start: %w", role, words[0], err)
	}
	var log string
	var outputErr, exitErr error
	stderrRead := background(func() { log = s.reports.read(pulsing{p.stderr, s.task.Pulse}) })
	stdoutRead := background(func() {
		if outputErr = s.readLines(role, p.stdout, each); outputErr != nil {
			p.kill()
		}
	})
	ended := background(func() { exitErr = p.wait(stdoutRead, stderrRead) })

	stdin := bufio.NewWriterSize(p, pipeBuffer)
	inputErr := feed(stdin)
	if inputErr == nil {
		inputErr = stdin.Flush()
	}
	if errors.Is(inputErr, errNotReading) { // its exit status will say whether that was meant
		inputErr = nil
	} else if inputErr != nil {
		p.kill()
	}
	p.stdin.Close()
	<-ended
	if inputErr != nil {
		return inputErr
	}
	if p.stdout.abandoned {
		s.reports.count("streaming.children_cut_off", 1)
	}
	if role != "combiner" { // which runs while the mapper is being fed
		s.task.Offset = engine.NoOffset // the feeding was ahead of the command
	}
	if exit, exited := errors.AsType[*exec.ExitError](exitErr); outputErr != nil || exitErr == nil || exited && exit.Exited() && s.anyExitStatus {
		return outputErr
	}
	return engine.Detailed{Err: fmt.Errorf("the %s `%s` ended with %w", role, shellquote.Join(words...), exitErr), Detail: log}
}

// background returns a channel that is closed when work is done.
func background(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

func (s *site) readLines(role string, stdout io.Reader, each func(line []byte) error) error {
	lines := bufio.NewScanner(pulsing{stdout, s.task.Pulse})
	lines.Buffer(make([]byte, pipeBuffer), s.task.RecordLimit())
	lines.Split(scanLines)
	for lines.Scan() {
		if err := each(lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return invalid("the %s wrote a line longer than the record limit of %d bytes", role, s.task.RecordLimit())
	}
	return lines.Err()
}

// pulsing counts whatever a command writes as progress.
type pulsing struct {
	io.Reader
	pulse *engine.Pulse
}

func (p pulsing) Read(data []byte) (int, error) {
	defer p.pulse.Beat()
	return p.Reader.Read(data)
}

// start runs a script that has no #! line with sh, as Hadoop's JVM does.
func (s *site) start(words, environment []string) (*process, error) {
	program, err := s.find(words[0], environment)
	if err != nil {
		return nil, err
	}
	p, err := startProcess(append([]string{program}, words[1:]...), s.dir, environment)
	if errors.Is(err, syscall.ENOEXEC) {
		return startProcess(append([]string{"/bin/sh", program}, words[1:]...), s.dir, environment)
	}
	return p, err
}

// find looks in the task's folder and then along the command's own PATH, and checks the #! line.
func (s *site) find(name string, environment []string) (string, error) {
	program := s.search(name, environment)
	if program == "" {
		return "", errors.New("it was not shipped with -files, and this worker has no such program")
	}
	file, err := os.Open(program)
	if errors.Is(err, fs.ErrPermission) { // it may still be runnable
		return program, nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	first, _ := bufio.NewReader(file).ReadSlice('\n')
	if strings.HasPrefix(string(first), "\ufeff#!") {
		return "", errors.New("a byte order mark hides its #! line: save it without one")
	}
	line, isScript := strings.CutPrefix(string(first), "#!")
	interpreter := strings.Fields(line)
	if len(interpreter) == 2 && filepath.Base(interpreter[0]) == "env" {
		interpreter = interpreter[1:]
	}
	switch {
	case !isScript || len(interpreter) == 0:
	case strings.HasSuffix(line, "\r\n"):
		return "", errors.New("its #! line ends in CRLF, as Windows saves it: save it with LF line ends")
	case s.search(interpreter[0], environment) == "":
		return "", fmt.Errorf("this worker lacks its interpreter, %s", interpreter[0])
	}
	return program, nil
}

func (s *site) search(name string, environment []string) string {
	var path string
	for _, variable := range environment {
		if value, is := strings.CutPrefix(variable, "PATH="); is && !strings.Contains(name, "/") {
			path = value
		}
	}
	for _, dir := range append([]string{""}, filepath.SplitList(path)...) {
		candidate := filepath.Join(dir, name)
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(s.dir, candidate)
		}
		if found, err := exec.LookPath(candidate); err == nil {
			return found
		}
	}
	return ""
}

package streaming

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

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

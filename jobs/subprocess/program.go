package subprocess

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// startProgram runs a script that has no #! line with sh, as Hadoop's JVM does. The hint says so, and is shown if the
// script then fails.
func (d *Dir) startProgram(words, environment []string) (p *process, hint string, err error) {
	program, err := d.find(words[0], environment)
	if err != nil {
		return nil, "", err
	}
	p, err = startProcess(append([]string{program}, words[1:]...), d.path, environment)
	if errors.Is(err, syscall.ENOEXEC) {
		hint = whyShRuns(words[0], program)
		p, err = startProcess(append([]string{"/bin/sh", program}, words[1:]...), d.path, environment)
	}
	return p, hint, err
}

func whyShRuns(name, program string) string {
	head := make([]byte, 64)
	if file, err := os.Open(program); err == nil {
		defer file.Close()
		if n, _ := file.Read(head); bytes.IndexByte(head[:n], 0) >= 0 {
			return fmt.Sprintf("; %s is neither a script in UTF-8 nor a program for this worker's %s/%s", name, runtime.GOOS, runtime.GOARCH)
		}
	}
	return fmt.Sprintf("; %s does not start with a #! line, so sh ran it: if it is in another language, add a first line such as #!/usr/bin/env python3", name)
}

// find looks in the task's folder and then along the command's own PATH, and checks the #! line.
func (d *Dir) find(name string, environment []string) (string, error) {
	program := d.search(name, environment)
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
		return "", errors.New("it has a byte order mark before its #! line: save it without the mark")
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
	case d.search(interpreter[0], environment) == "":
		return "", fmt.Errorf("this worker does not have the script's interpreter, %s", interpreter[0])
	}
	return program, nil
}

func (d *Dir) search(name string, environment []string) string {
	var path string
	for _, variable := range environment {
		if value, is := strings.CutPrefix(variable, "PATH="); is && !strings.Contains(name, "/") {
			path = value
		}
	}
	for _, dir := range append([]string{""}, filepath.SplitList(path)...) {
		candidate := filepath.Join(dir, name)
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(d.path, candidate)
		}
		if found, err := exec.LookPath(candidate); err == nil {
			return found
		}
	}
	return ""
}

package hadoop

import (
	"path/filepath"
	"strings"
)

// jar goes by the file's name, and never opens it.
func (s *shell) jar(args []string) error {
	switch {
	case len(args) == 0:
		return usagef("jar needs a file's name")
	case strings.Contains(filepath.Base(args[0]), "streaming"):
		return s.streaming(args[1:])
	case strings.Contains(filepath.Base(args[0]), "examples"):
		return s.example(args[1:])
	}
	return usagef("mrw cannot run the Java in %s: it stands in only for Hadoop's streaming and examples jars; use `mapred streaming`, or write the job in Go", args[0])
}

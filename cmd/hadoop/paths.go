package hadoop

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strings"

	"mrw/wire"
)

func userName() (string, error) {
	if name := cmp.Or(os.Getenv("HADOOP_USER_NAME"), os.Getenv("USER")); name != "" {
		return name, nil
	}
	current, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("set HADOOP_USER_NAME: %w", err)
	}
	return current.Username, nil
}

func home() (wire.Path, error) {
	name, err := userName()
	return wire.SchemeCluster.Path("/user/" + name), err
}

// urlForm is not net/url, because Hadoop's paths are not percent-encoded.
var urlForm = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+]*):(?://([^/]*)|/)`)

// path takes what has no scheme to be in the cluster's store.
func (s *shell) path(text string) (wire.Path, error) {
	m := urlForm.FindStringSubmatch(text)
	switch {
	case text == "":
		return "", fmt.Errorf("a path cannot be empty")
	case m == nil && text[0] == '/':
		return wire.SchemeCluster.Path(text), nil
	case m == nil:
		return s.home.Join(text), nil
	}
	switch scheme, authority, name := m[1], m[2], "/"+text[len(m[0]):]; {
	case scheme == "s3" || scheme == "s3a" || scheme == "s3n":
		return wire.SchemeS3.Path(authority + name), nil
	case scheme == "file" && authority == "":
		return wire.SchemeFile.Path(name), nil
	case scheme != "hdfs" && scheme != "mrw":
		return "", fmt.Errorf("%s: mrw has no storage of that kind", text)
	case authority != "" && !s.isMaster(authority):
		return "", fmt.Errorf("%s names another cluster; for this one's store, write hdfs://%s", text, wire.SchemeCluster.Path(name).Name())
	default:
		return wire.SchemeCluster.Path(name), nil
	}
}

// isMaster goes by the host alone, as the port in an old script is a NameNode's.
func (s *shell) isMaster(authority string) bool {
	host := (&url.URL{Host: authority}).Hostname()
	return slices.ContainsFunc(s.client.Known(), func(master wire.Address) bool {
		return strings.EqualFold(master.Host(), host) || master.IsLoopback() && host == "localhost"
	})
}

// local takes what has no scheme to be on this machine, and leaves it as mrw takes it.
func (s *shell) local(text string) (string, error) {
	if !urlForm.MatchString(text) {
		return text, nil
	}
	path, err := s.path(text)
	if path.Scheme() == wire.SchemeFile {
		return path.Name(), err
	}
	return string(path), err
}

// stored is path, as mrw takes it.
func (s *shell) stored(text string) (string, error) {
	path, err := s.path(text)
	return string(path), err
}

// shown writes a path in the manner in which the operand that led to it was typed.
func (s *shell) shown(operand string, path wire.Path) string {
	name := path.Name()
	if m := urlForm.FindStringSubmatch(operand); m != nil && path.Scheme() == wire.SchemeS3 {
		return m[1] + "://" + name
	} else if m != nil {
		return m[1] + "://" + m[2] + name
	} else if relative, inHome := strings.CutPrefix(name, s.home.Name()+"/"); inHome && !strings.HasPrefix(operand, "/") {
		return relative
	}
	return name
}

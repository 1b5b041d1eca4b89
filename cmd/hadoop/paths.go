package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/user"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mrw/client"
	"mrw/store"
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

var errLeavesBucket = errors.New("the path leads out of its bucket")

// leavesRoot reports whether an absolute name has more .. than it has folders. Only
// in S3 would that lead anywhere: to another bucket.
func leavesRoot(root wire.Path, name string) bool {
	return root.Scheme() == wire.SchemeS3 && !filepath.IsLocal("."+name)
}

// urlForm is not net/url, because Hadoop's paths are not percent-encoded.
var urlForm = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+]*):(?://([^/]*)|/)`)

// rootOf returns the storage, or the bucket, that a URL is in.
func (s *shell) rootOf(text string) (wire.Path, error) {
	m := urlForm.FindStringSubmatch(text)
	switch scheme, authority := strings.ToLower(m[1]), m[2]; {
	case scheme == "s3" || scheme == "s3a" || scheme == "s3n":
		if strings.Contains(authority, "@") || strings.Contains(authority, ":") && strings.Contains(text, "@") {
			return "", errors.New("an S3 URL cannot hold keys: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
		} else if strings.Trim(authority, ".") == "" || strings.ContainsAny(authority, special) {
			return "", fmt.Errorf("%s names no bucket: write %s://bucket/prefix", text, scheme)
		}
		return wire.SchemeS3.Path(authority), s.configureS3(authority)
	case scheme == "file" && authority == "":
		return wire.SchemeFile.Path("/"), nil
	case scheme != "hdfs" && scheme != "mrw":
		return "", fmt.Errorf("%s: mrw has no storage of that kind: it has hdfs://, s3a:// and file:///", text)
	case authority != "" && s.noCluster != nil:
		return "", s.noCluster
	case authority != "" && !s.isMaster(authority):
		return "", fmt.Errorf("%s names another cluster; for this one's store, write hdfs://%s", text, path.Clean("/"+text[len(m[0]):]))
	}
	return wire.SchemeCluster.Path("/"), nil
}

// isMaster goes by the host alone, as the port in an old script is a NameNode's.
func (s *shell) isMaster(authority string) bool {
	host := (&url.URL{Host: authority}).Hostname()
	return slices.ContainsFunc(s.client.RPC().Known(), func(master wire.Address) bool {
		return strings.EqualFold(master.Host(), host) || master.IsLoopback() && host == "localhost"
	})
}

// locate returns a path's root, and its name within that. What has no scheme is in the
// default file system, and what is relative starts at home.
func (s *shell) locate(text, home string) (root wire.Path, name string, err error) {
	root, name = s.root, text
	if prefix := urlForm.FindString(text); prefix != "" {
		root, err = s.rootOf(text)
		name = "/" + text[len(prefix):]
	} else if text == "" {
		err = errors.New("a path cannot be empty")
	} else if text[0] != '/' {
		name = home + "/" + text
	}
	if err == nil && leavesRoot(root, name) {
		err = fmt.Errorf("`%s': %w", text, errLeavesBucket)
	}
	return root, path.Clean(name), err
}

// path is for what Hadoop never takes for a pattern, such as a job's output.
func (s *shell) path(text string) (wire.Path, error) {
	root, name, err := s.locate(text, s.home)
	return root.Join(name), err
}

func (s *shell) pattern(text string) (pattern, error) {
	root, name, err := s.locate(text, escape(s.home))
	return pattern{root, name}, err
}

// missingError is an operand that names or matches nothing.
type missingError string

func (e missingError) Error() string { return "`" + string(e) + "': No such file or directory" }

func (missingError) Unwrap() error { return fs.ErrNotExist }

// find returns what an operand names or matches. Finding nothing is an error.
func (s *shell) find(operand string) ([]client.Entry, error) {
	p, err := s.pattern(operand)
	if err != nil {
		return nil, err
	}
	found, err := p.find(s.ctx, s.files.Store())
	if err == nil && len(found) == 0 {
		err = missingError(operand)
	}
	return found, err
}

// findReadable is find, but refuses a match whose folder is being published. Only the listing shows that, and its callers keep only the paths.
func (s *shell) findReadable(operand string) ([]client.Entry, error) {
	found, err := s.find(operand)
	for i := 0; i < len(found) && err == nil; i++ {
		err = found[i].CheckPublished()
	}
	return found, err
}

// targets is like find, except that a path with no wildcard need not exist.
func (s *shell) targets(operand string) ([]wire.Path, error) {
	p, err := s.pattern(operand)
	if named, ok := p.literal(); err != nil || ok {
		return []wire.Path{named}, err
	}
	found, err := s.find(operand)
	return pathsOf(found), err
}

func pathsOf(entries []client.Entry) (paths []wire.Path) {
	for _, entry := range entries {
		paths = append(paths, entry.Path)
	}
	return paths
}

// stored returns the result of path as a URL that package client takes.
func (s *shell) stored(text string) (string, error) {
	p, err := s.path(text)
	return client.URL(p), err
}

// local is like stored, except that what has no scheme is on this machine.
func (s *shell) local(text string) (string, error) {
	if !urlForm.MatchString(text) {
		return text, nil
	}
	p, err := s.path(text)
	if p.Scheme() == wire.SchemeFile {
		return p.Name(), err
	}
	return client.URL(p), err
}

// shown writes a path in the manner in which the operand that led to it was typed.
func (s *shell) shown(operand string, p wire.Path) string {
	if m := urlForm.FindStringSubmatch(operand); m != nil && p.Scheme() == wire.SchemeS3 {
		return m[1] + ":/" + p.Name()
	} else if m != nil {
		return m[1] + "://" + m[2] + p.Name()
	}
	name := "/" + store.Within(s.root, p)
	if relative, inHome := strings.CutPrefix(name, strings.TrimSuffix(s.home, "/")+"/"); inHome && !strings.HasPrefix(operand, "/") {
		return relative
	}
	return name
}

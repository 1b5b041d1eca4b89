package wire

import (
	"path"
	"strings"
)

// Path names a file or folder: a scheme, "://", then a clean absolute path.
// Nothing in it is escaped, so "%", "#" and "?" are ordinary characters.
type Path string

// Scheme is the kind of storage that a path is in.
type Scheme string

// The schemes.
const (
	SchemeFile Scheme = "file" // a disk that every node sees at the same path
)

// Path returns the path of an absolute name in this kind of storage.
func (s Scheme) Path(name string) Path {
	return Path(string(s) + "://" + path.Clean("/"+name))
}

// Scheme is the part before "://".
func (p Path) Scheme() Scheme {
	scheme, _, _ := strings.Cut(string(p), "://")
	return Scheme(scheme)
}

// Name is the part after "://".
func (p Path) Name() string {
	_, name, _ := strings.Cut(string(p), "://")
	return name
}

// Join returns the path of something inside the folder p.
func (p Path) Join(name string) Path { return p.Scheme().Path(p.Name() + "/" + name) }

// Dir returns the folder that holds p.
func (p Path) Dir() Path { return p.Scheme().Path(path.Dir(p.Name())) }

// Base returns the last element of p.
func (p Path) Base() string { return path.Base(p.Name()) }

// Holds reports whether other is p or lies somewhere inside it.
func (p Path) Holds(other Path) bool {
	return p == other || strings.HasPrefix(string(other), strings.TrimSuffix(string(p), "/")+"/")
}

// String shows a file on disk as other programs do, with no scheme.
func (p Path) String() string { return strings.TrimPrefix(string(p), "file://") }

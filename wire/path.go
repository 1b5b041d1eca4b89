package wire

import (
	"path"
	"regexp"
	"strings"
)

// Path names a file or folder: a scheme, "://", then a clean absolute path.
// Nothing in it is escaped, so "%", "#" and "?" are ordinary characters.
type Path string

// Scheme is the kind of storage that a path is in.
type Scheme string

// The schemes.
const (
	SchemeFile    Scheme = "file" // a disk that every node sees at the same path
	SchemeCluster Scheme = "mrw"  // the cluster's own store
	SchemeS3      Scheme = "s3"   // the name's first element is the bucket
)

// Staging is the folder in the cluster's store where a job keeps its scratch data,
// and its copies of files that are on the submitter's machine.
func Staging(job JobID) Path { return SchemeCluster.Path("/.staging/" + string(job)) }

// The folders in a job's staging folder, beside its copies of the input.
const (
	StagedOutput  = "out"
	StagedScratch = "scratch"
)

// StagedTable is the folder in a job's scratch folder that has one file of a table on the submitter's machine,
// if the job adds partitions to that table.
const StagedTable = "table"

// Staged is where a job's copy of one of the submitter's files is.
func Staged(job JobID, local Path) Path { return Staging(job).Join("in").Join(local.Name()) }

var stagedPrefix = regexp.MustCompile(`^mrw:///\.staging/[^/]+/in/`)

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

// String shows a file on disk as other programs do, with no scheme, and a staged
// copy as the file that it was made from.
func (p Path) String() string {
	if name, onDisk := strings.CutPrefix(string(p), "file://"); onDisk {
		return name
	}
	if p.Scheme() == SchemeS3 {
		return "s3:/" + p.Name()
	}
	return stagedPrefix.ReplaceAllLiteralString(string(p), "/")
}

// IsReserved reports whether p is one of the folders that mrw keeps for itself in the store.
func (p Path) IsReserved() bool { return p == Staging("") || p == BinaryID("").Path() }

package subprocess

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"mrw/wire"
)

// reporter collects the counters that an attempt's commands report on stderr. A mapper and a combiner may write at
// once.
type reporter struct {
	mu       sync.Mutex
	counters wire.Counters
}

var counterLine = regexp.MustCompile(`^reporter:counter:([^,]*),([^,]*),\s*(-?\d+)\s*$`)

// A counter's group ends at the first dot, so Hadoop's groups have theirs escaped.
var (
	escapeGroup   = strings.NewReplacer("%", "%25", ".", "%2E")
	unescapeGroup = strings.NewReplacer("%25", "%", "%2E", ".")
)

// SplitCounter returns the group and the name that a command gave to a counter.
func SplitCounter(counter string) (group, name string, isOwn bool) {
	group, name, isOwn = strings.Cut(counter, ".")
	return unescapeGroup.Replace(group), name, isOwn
}

const logTail = 4 << 10

// read collects the counters, copies all other lines to the attempt's log, and returns the last of those lines.
func (r *reporter) read(stderr io.Reader) (log string) {
	var tail []byte
	for in := bufio.NewReader(stderr); ; {
		line, err := in.ReadSlice('\n')
		if !bytes.HasPrefix(line, []byte("reporter:")) || !r.take(line) {
			_, _ = os.Stderr.Write(line) // the attempt's log
			tail = append(tail, line...)
			if len(tail) > 2*logTail {
				tail = tail[:copy(tail, tail[len(tail)-logTail:])]
			}
		}
		if err != nil && len(line) < in.Size() {
			return string(tail[max(len(tail)-logTail, 0):])
		}
	}
}

func (r *reporter) take(line []byte) (understood bool) {
	m := counterLine.FindSubmatch(line)
	if m == nil {
		return bytes.HasPrefix(line, []byte("reporter:status:"))
	}
	n, err := strconv.ParseInt(string(m[3]), 10, 64)
	if err == nil {
		r.count(escapeGroup.Replace(string(m[1]))+"."+string(m[2]), n)
	}
	return err == nil
}

func (r *reporter) count(name string, n int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.counters == nil {
		r.counters = wire.Counters{}
	}
	if len(r.counters) <= wire.MaxCounters { // one too many fails the job
		r.counters[name] += n
	}
}

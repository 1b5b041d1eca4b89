package jobs

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"slices"
	"sync"
	"unsafe"

	"mrw/jobs/engine"
	"mrw/wire"
)

// startingParts holds each part while its format is being called. It is global, because a format is given only the part.
var startingParts sync.Map // from *bufio.Writer to *startingPart

// startingPart is what a format can learn of its part, and say of it.
type startingPart struct {
	task *engine.Task // nil if the format is only being tried
	ends []func() error
	// inFolders has the columns that the part's folders give.
	inFolders []string
	wire.PartForm
}

func startingPartOf(part *bufio.Writer, caller string) (*startingPart, error) {
	if p, isStarting := startingParts.Load(part); isStarting {
		return p.(*startingPart), nil
	}
	return nil, errors.New(caller + " takes the part that a format was given, before that format returns")
}

var extensionForm = regexp.MustCompile(`^\.[A-Za-z0-9]{1,16}$`)

// Extension is for a [Format]. It has the names of the output's files end with an extension, such as ".csv".
// That of --compress comes after it. An empty one takes away that of a format that this one has called.
func Extension(part *bufio.Writer, extension string) error {
	if extension != "" && !extensionForm.MatchString(extension) {
		return BadInput("an extension is a dot and up to 16 letters or digits, and %.40q is not", extension)
	}
	p, err := startingPartOf(part, "jobs.Extension")
	if err == nil {
		p.Extension = extension
	}
	return err
}

// AtEnd is for a [Format] that buffers, or that writes something after the last pair. It has
// end called once the part has had all its pairs. Several are called last to first, as with defer.
//
//	func gzipped(part *bufio.Writer) (func(string, int) error, error) {
//		out := gzip.NewWriter(part)
//		return func(word string, count int) error {
//			_, err := fmt.Fprintln(out, word, count)
//			return err
//		}, jobs.AtEnd(part, out.Close)
//	}
func AtEnd(part *bufio.Writer, end func() error) error {
	p, err := startingPartOf(part, "jobs.AtEnd")
	if err == nil {
		p.ends = append(p.ends, end)
	}
	return err
}

// start calls the format. It returns the function that writes a pair, and the one to call after the last.
func (f Format[K, V]) start(t *engine.Task, part *bufio.Writer) (write func(K, V) error, end func() error, err error) {
	if write, end, err = f.call(part, &startingPart{task: t}); err == nil && end == nil {
		write, end = watchForBuffering(t, part, write)
	}
	return write, end, err
}

// startPart is start for the task's part, of which a subtask writes only some.
func (f Format[K, V]) startPart(t *engine.Task, part *bufio.Writer, isDeclared bool) (write func(K, V) error, end func() error, err error) {
	if t.WriteHeader(part, func() { write, end, err = f.call(part, &startingPart{task: t}) }); err != nil {
		return nil, nil, err
	} else if end != nil {
		t.KeepWhole(wire.KeptWhole{Cause: "its format has an end, so the files of subtasks could not be joined"})
		return write, end, nil
	}
	taskCode{functions: []any{write}, isDeclared: isDeclared}.watch(t, unsafe.Pointer(part))
	write, end = watchForBuffering(t, part, write)
	return write, end, nil
}

// call calls the format. The end that it returns is nil unless the format has called [AtEnd].
func (f Format[K, V]) call(part *bufio.Writer, p *startingPart) (write func(K, V) error, end func() error, err error) {
	startingParts.Store(part, p)
	defer startingParts.Delete(part)
	if write, err = f(part); err != nil || p.ends == nil {
		return write, nil, err
	}
	return write, func() error {
		for _, end := range slices.Backward(p.ends) {
			if err := end(); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// try has the format write a part with no pairs, so that one that cannot work fails before any task runs.
// It returns what the format has said of the part.
func (f Format[K, V]) try() (*startingPart, error) {
	tried := new(startingPart)
	_, end, err := f.call(bufio.NewWriterSize(io.Discard, 64), tried) // small, as every replay tries every step's format
	if err != nil || end == nil {
		return tried, err
	}
	return tried, end()
}

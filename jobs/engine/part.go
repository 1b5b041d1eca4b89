package engine

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"

	"mrw/store"
	"mrw/wire"
)

// partFile is a file of output, at a path that no other attempt uses.
type partFile struct {
	*bufio.Writer
	task *Task
	file store.Writer
	part wire.Part
}

func (t *Task) createPart(suffix string, bufferSize int, options store.Options) (*partFile, error) {
	p := &partFile{task: t, part: wire.Part{Path: t.Job.Scratch.Join(t.Attempt.Name() + suffix)}}
	p.Writer = bufio.NewWriterSize(writerFunc(p.write), bufferSize)
	var err error
	p.file, err = t.process.Store.Create(t.Context, p.part.Path, options)
	return p, err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (p *partFile) write(data []byte) (int, error) {
	p.task.Pulse.Beat()
	p.task.throttle(len(data))
	n, err := p.file.Write(data)
	p.part.Size += int64(n)
	return n, err
}

func (p *partFile) commit() error {
	if err := p.Flush(); err != nil {
		return err
	}
	return p.file.Commit()
}

// writePart writes the attempt's main file of output.
func (t *Task) writePart(step *Step, write func(*bufio.Writer) error) error {
	// A reducer's output would push map output that is still to be read out of the cache.
	options := store.Options{Uncached: step.IsOutput && step.MapOnly == nil}
	if step.IsOutput {
		options.Replicas = t.Job.Options.Replicas
	}
	p, err := t.createPart("", 256<<10, options)
	if err != nil {
		return err
	}
	defer p.file.Close()
	if err := write(p.Writer); err != nil {
		return err
	}
	err = p.commit()
	t.outcome.Part, t.outcome.Counters[wire.OutputBytes] = p.part, p.part.Size
	return err
}

// maxExtras bounds the buffers and connections of one task.
const maxExtras = 32

// Extra returns the attempt's file of a named output, which it makes on first use.
func (t *Task) Extra(name string) *bufio.Writer {
	if p := t.extras[name]; p != nil {
		return p.Writer
	}
	if t.sampling || t.Job.Output == "" {
		return bufio.NewWriter(io.Discard)
	}
	if len(t.extras) == maxExtras {
		t.Abort(wire.Errorf(wire.ErrInvalid, "a task writes at most %d extra outputs", maxExtras))
	}
	p, err := t.createPart("-"+name, 32<<10, store.Options{Replicas: t.Job.Options.Replicas})
	if err != nil {
		t.Abort(err)
	}
	t.extras[name] = p
	return p.Writer
}

func (t *Task) commitExtras(step *Step) error {
	for _, name := range slices.Sorted(maps.Keys(t.extras)) {
		p := t.extras[name]
		if err := p.commit(); err != nil {
			return err
		}
		if !step.IsOutput {
			name += fmt.Sprint("-step", t.Attempt.Task.Step+1)
		}
		t.outcome.Extras = append(t.outcome.Extras, wire.NamedPart{Part: p.part, Name: partName(name, t.Attempt.Task.Kind, t.Attempt.Task.Index)})
	}
	return nil
}

func partName(output string, writer wire.TaskKind, index int) string {
	return fmt.Sprintf("%s-%.1s-%05d", output, writer, index)
}

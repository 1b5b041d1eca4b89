package engine

import (
	"bufio"
	"io"

	"mrw/store"
	"mrw/wire"
)

const partBufferSize = 256 << 10

// writePart writes the attempt's file of output, at a path that no other attempt uses.
func (t *Task) writePart(step *Step, write func(*bufio.Writer) error) error {
	path := t.Job.Scratch.Join(t.Attempt.Name())
	// A reducer's output would push map output that is still to be read out of the cache.
	options := store.Options{Uncached: step.IsOutput && step.MapOnly == nil}
	if step.IsOutput {
		options.Replicas = t.Job.Options.Replicas
	}
	file, err := t.process.Store.Create(t.Context, path, options)
	if err != nil {
		return err
	}
	defer file.Close()
	counted := &countingWriter{Writer: file, task: t}
	part := bufio.NewWriterSize(counted, partBufferSize)
	if err := write(part); err != nil {
		return err
	}
	if err := part.Flush(); err != nil {
		return err
	}
	t.outcome.Part = wire.Part{Path: path, Size: counted.size}
	t.outcome.Counters[wire.OutputBytes] = counted.size
	return file.Commit()
}

type countingWriter struct {
	io.Writer
	task *Task
	size int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	w.task.Pulse.Beat()
	w.task.throttle(len(p))
	n, err := w.Writer.Write(p)
	w.size += int64(n)
	return n, err
}

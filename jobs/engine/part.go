package engine

import (
	"bufio"
	"fmt"
	"io"
	"time"

	"mrw/jobs/internal/records"
	"mrw/jobs/internal/sequence"
	"mrw/store"
	"mrw/wire"
)

// partFile is a file that an attempt writes, and that no other attempt does.
type partFile struct {
	*bufio.Writer
	name       string // in the output; empty if it is only kept for later steps
	file       *store.PartWriter
	compressor io.WriteCloser // between the two, if there is one
}

// placeOfPart says where a file of the named output goes or, if that is empty, one of a dataset.
// A subtask's file has no name, because only the join of several becomes a part.
func (t *Task) placeOfPart(output string, form wire.PartForm) (private wire.Path, name string, options store.Options) {
	writer := t.Attempt.Task.Kind
	if t.Join != nil {
		writer = t.Join.Writer
	}
	if output != "" {
		options.Replicas = t.Job.Options.Replicas
	}
	if output != "" && t.Range.IsWhole() {
		name = t.partName(output, form, writer, t.Attempt.Task.Index)
		// A reducer's output would push map output that is still to be read out of the cache.
		options.Uncached = output == mainOutput && writer == wire.Reduce
	}
	return t.Job.Scratch.Join(t.Attempt.Name() + "-" + output), name, options
}

// mainOutput is what the names of a job's parts start with.
const mainOutput = "part"

func (t stepTask) mainOutput() string {
	if t.step.IsOutput {
		return mainOutput
	}
	return ""
}

func (t *Task) createPart(output string, form wire.PartForm, bufferSize int) (p *partFile, err error) {
	private, name, options := t.placeOfPart(output, form)
	p = &partFile{name: name}
	if p.file, err = t.output().CreatePart(t.Context, private, name, options); err != nil {
		return nil, err
	}
	t.closers = append(t.closers, p.file)
	var sink io.Writer = p.file
	if start := t.encoder(form); start != nil && name != "" {
		p.compressor, err = start(p.file)
		sink = p.compressor
	}
	p.Writer = bufio.NewWriterSize(t.metered(sink), bufferSize)
	return p, err
}

// metered stands between a part's buffer and its compressor or file.
func (t *Task) metered(sink io.Writer) io.Writer {
	return writerFunc(func(data []byte) (int, error) {
		if t.muted {
			return len(data), nil
		}
		t.Progress.Report()
		t.Flushed += int64(len(data))
		t.throttle(len(data))
		defer func(start time.Time) { t.writing.Add(int64(time.Since(start))) }(time.Now())
		return sink.Write(data)
	})
}

// compression is what the engine applies to a published file of this form.
func (t *Task) compression(form wire.PartForm) wire.OutputCompression {
	if form.CompressesItself || form.Sequence != nil {
		return ""
	}
	return t.Job.Options.Compress
}

// encoder returns how to start what stands between a format and its published file, or nil if nothing does.
// Its output depends only on the bytes that it is given, so a join can apply it to the files of subtasks.
func (t *Task) encoder(form wire.PartForm) func(io.Writer) (io.WriteCloser, error) {
	if form.Sequence != nil {
		return func(file io.Writer) (io.WriteCloser, error) {
			return sequence.NewWriter(file, *form.Sequence, t.Job.Options.Compress)
		}
	}
	_, start := records.Compressor(t.compression(form))
	return start
}

func (t *Task) partExtension(form wire.PartForm) string {
	compressed, _ := records.Compressor(t.compression(form))
	return form.Extension + compressed
}

func (t *Task) partName(output string, form wire.PartForm, writer wire.TaskKind, index int) string {
	if output == mainOutput && t.Job.Options.ShortPartNames {
		return fmt.Sprintf("part-%05d%s", index, t.partExtension(form))
	}
	return fmt.Sprintf("%s-%.1s-%05d%s", output, writer, index, t.partExtension(form))
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (p *partFile) commit() error {
	err := p.Flush()
	if err == nil && p.compressor != nil {
		err = p.compressor.Close()
	}
	if err != nil {
		return err
	}
	return p.file.Commit()
}

// writePart writes the attempt's main file.
func (t stepTask) writePart(write func(*bufio.Writer) error) error {
	p, err := t.createPart(t.mainOutput(), t.plan.Form, int(t.bufferSize()))
	if err != nil {
		return err
	}
	if err := write(p.Writer); err != nil || !t.outcome.HasResult() {
		return err
	}
	err = p.commit()
	if t.outcome.Part = p.file.Part(); t.outcome.Range.IsWhole() { // or else the join counts them
		t.outcome.Counters[wire.OutputBytes] = t.outcome.Part.Size
	}
	return err
}

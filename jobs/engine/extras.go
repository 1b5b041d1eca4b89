package engine

import (
	"bufio"
	"maps"
	"slices"

	"mrw/wire"
)

// maxExtras bounds the buffers and connections of one task.
const maxExtras = 32

// Extra returns the attempt's file of a named output, which it makes on first use, in that form.
// It returns nil where such output is not kept.
func (t *Task) Extra(name string, form wire.PartForm) *bufio.Writer {
	if p := t.extras[name]; p != nil {
		return p.Writer
	}
	output := t.role.extraOutput(name)
	if output == "" {
		return nil
	}
	t.KeepWhole(wire.KeptWhole{Cause: "it writes the extra output " + name + ", whose files are named after their tasks"})
	if len(t.extras) == maxExtras {
		t.Abort(wire.Errorf(wire.ErrInvalid, "a task writes at most %d extra outputs", maxExtras))
	}
	p, err := t.createPart(output, form, 32<<10)
	if err != nil {
		t.Abort(err)
	}
	t.extras[name] = p
	return p.Writer
}

func (t *Task) commitExtras() error {
	for _, name := range slices.Sorted(maps.Keys(t.extras)) {
		p := t.extras[name]
		if err := p.commit(); err != nil {
			return err
		}
		t.outcome.Extras = append(t.outcome.Extras, wire.NamedPart{Part: p.file.Part(), Name: p.name})
	}
	return nil
}

package jobs

import (
	"bufio"
	"encoding/csv"
	"io"
	"reflect"

	"mrw/jobs/engine"
	"mrw/jobs/internal/closure"
	"mrw/jobs/internal/typeinfo"
)

// watchForBuffering is for a format that has not called [AtEnd]. It fails the part if the format has put a
// compressor in front of it, or if the last pair went to a buffering writer or to a slice and not to the part.
func watchForBuffering[K, V any](t *engine.Task, part *bufio.Writer, write func(K, V) error) (watched func(K, V) error, end func() error) {
	held := buffers{part: part, seen: map[any]bool{}}
	if !isAPI(write) {
		held.find(reflect.ValueOf(&write).Elem(), maxBufferDepth)
	}
	if !held.writer && len(held.slices) == 0 {
		return write, func() error { return nil }
	}
	var kept bool
	watched = func(key K, value V) error {
		written, length := t.Flushed+int64(part.Buffered()), held.length()
		err := write(key, value)
		kept = held.compressor || t.Flushed+int64(part.Buffered()) == written && (held.writer || held.length() > length)
		return err
	}
	return watched, func() error {
		if kept {
			return BadInput("the output format holds data that it has not written: give it an end with jobs.AtEnd(part, flush), " +
				"which may do nothing if that is not so")
		}
		return nil
	}
}

// buffers is where a format's write function could keep pairs.
type buffers struct {
	part               *bufio.Writer
	writer, compressor bool // whether a buffering writer, or a compressor, writes to the part
	slices             []reflect.Value
	seen               map[any]bool // whether each pointer leads to the part
}

const maxBufferDepth = 16

// find reports whether the part can be reached from a value.
func (b *buffers) find(value reflect.Value, depth int) (leadsToPart bool) {
	if depth == 0 || !value.IsValid() {
		return false
	}
	switch value = typeinfo.Exposed(value); value.Kind() {
	case reflect.Func:
		for _, variable := range closure.Variables(value) {
			leadsToPart = b.find(variable, depth-1) || leadsToPart
		}
	case reflect.Struct:
		for _, field := range value.Fields() {
			leadsToPart = b.find(field, depth-1) || leadsToPart
		}
	case reflect.Slice:
		b.slices = append(b.slices, value)
	case reflect.Interface:
		return b.find(value.Elem(), depth)
	case reflect.Pointer:
		return b.follow(value, depth)
	default:
	}
	return leadsToPart
}

func (b *buffers) follow(pointer reflect.Value, depth int) bool {
	target := pointer.Interface()
	if leadsToPart, seen := b.seen[target]; seen || target == b.part {
		return leadsToPart || target == b.part
	}
	switch target.(type) {
	case *Driver, *Task:
		return false
	}
	b.seen[target] = false
	outside := len(b.slices)
	leadsToPart := b.find(pointer.Elem(), depth-1)
	b.seen[target] = leadsToPart
	switch target.(type) {
	case *csv.Writer: // whose buffer is the part itself, or else a writer that has been found within it
	case interface {
		io.WriteCloser
		Reset(io.Writer)
	}:
		b.compressor = b.compressor || leadsToPart
		b.writer = b.writer || leadsToPart
	case io.Closer, interface{ Flush() error }, interface{ Flush() }:
		b.writer = b.writer || leadsToPart
	default:
		return leadsToPart
	}
	b.slices = b.slices[:outside]
	return leadsToPart
}

func (b *buffers) length() (total int) {
	for _, slice := range b.slices {
		total += slice.Len()
	}
	return total
}

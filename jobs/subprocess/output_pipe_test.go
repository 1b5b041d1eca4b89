package subprocess

import (
	"errors"
	"io"
	"os"
	"testing"
	"testing/iotest"
	"time"
)

func TestOutputPipeEndsOnlyWithItsLastWriter(t *testing.T) {
	for _, c := range []struct {
		written  int
		heldOpen bool
		want     error
	}{{backlogReads - 1, false, nil}, {backlogReads + 1, true, errOrphans}, {3, true, errOrphans}} {
		pipe, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer closeAll(pipe, writer)
		if _, err := writer.Write(make([]byte, c.written)); err != nil {
			t.Fatal(err)
		}
		if !c.heldOpen {
			writer.Close()
		}
		o := &outputPipe{pipe: pipe}
		o.commandExited(time.Now().Add(-time.Hour))
		if got, err := io.ReadAll(iotest.OneByteReader(o)); len(got) != min(c.written, backlogReads) || !errors.Is(err, c.want) {
			t.Errorf("of %d bytes, got %d and %v", c.written, len(got), err)
		}
	}
}

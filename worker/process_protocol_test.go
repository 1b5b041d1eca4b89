package worker

import (
	"io"
	"net"
	"testing"

	"mrw/wire"
	"mrw/wire/transport"
	"mrw/worker/task"
)

func TestOnlyABinaryWithTheWorkersProtocolIsBelieved(t *testing.T) {
	for _, protocol := range []int{0, transport.ProtocolVersion, transport.ProtocolVersion + 1} {
		output, printed, err := newOutputPipe(io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		ours, theirs := net.Pipe()
		go func() {
			defer theirs.Close()
			if _, err := wire.Receive[task.Order](theirs); err == nil {
				_ = wire.Send(theirs, task.Report{Report: wire.Report{Outcome: &wire.Outcome{}}, Protocol: protocol})
			}
		}()
		var stopped, passedOn bool
		process := &taskProcess{control: ours, output: output, kill: func() { stopped = true }}
		outcome, err := process.run(t.Context(), task.Order{Launch: &wire.Assignment{}}, nil, io.Discard, func(wire.Report) { passedOn = true })
		refused := outcome.Failure != nil && outcome.Failure.Blame == wire.BlameRequest
		if want := protocol != transport.ProtocolVersion; err != nil || refused != want || stopped != want || passedOn == want {
			t.Errorf("protocol %d: failure %v, error %v, stopped %v, report passed on %v", protocol, outcome.Failure, err, stopped, passedOn)
		}
		printed.Close()
		output.close()
	}
}

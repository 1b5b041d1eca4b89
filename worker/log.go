package worker

import (
	"fmt"
	"os"
	"sync"
	"time"

	"mrw/wire"
)

// attemptLog is what one attempt prints. Its file has the start and, once it has ended, the end.
// The master is kept told of the end, so that last words outlive the worker.
type attemptLog struct {
	attempt wire.AttemptID
	traces  *traces
	tell    func(wire.LogTail)

	mu      sync.Mutex
	file    *os.File // nil until there is something to keep, and on a full disk
	size    int64
	tail    tail
	telling *time.Timer // nil unless there is news
	told    bool
}

const maxLogBytes = 1 << 20

func (l *attemptLog) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size == 0 {
		l.file, _ = l.traces.create(l.attempt, wire.Log)
	}
	if l.file != nil && l.size < maxLogBytes {
		_, _ = l.file.Write(text[:min(int64(len(text)), maxLogBytes-l.size)]) // the attempt matters more than its log
	}
	l.size += int64(len(text))
	if l.telling == nil {
		delay := progressInterval
		if l.told {
			delay = time.Second
		}
		l.telling = time.AfterFunc(delay, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.tellNews()
		})
	}
	return l.tail.Write(text)
}

func (l *attemptLog) tellNews() {
	if l.telling != nil {
		l.telling.Stop()
		l.telling, l.told = nil, true
		l.tell(wire.LogTail{Attempt: l.attempt, Text: l.tail.String()})
	}
}

// close returns the end of the log.
func (l *attemptLog) close(succeeded bool) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if succeeded {
		l.tell = func(wire.LogTail) {}
	}
	l.tellNews()
	if l.file == nil {
		return l.tail.String()
	}
	if beyond := l.size - maxLogBytes; beyond > 0 {
		end := l.tail.text[max(int64(len(l.tail.text))-beyond, 0):]
		if left := beyond - int64(len(end)); left > 0 {
			fmt.Fprintf(l.file, "\n[%d bytes are left out]\n", left)
		}
		_, _ = l.file.Write(end)
	}
	l.traces.finish(l.file)
	return l.tail.String()
}

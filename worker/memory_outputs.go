package worker

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"mrw/internal/resources"
	"mrw/store"
	"mrw/wire"
)

// memoryOutputs keeps map outputs in memory that the slots do not need. As ordinary files they
// would sooner or later be written to disk, in competition with the job's real output.
//
// Each is a file with no name that the worker holds open, so it ends with the worker. A
// link in the usual place leads other processes to it.
type memoryOutputs struct {
	mu       sync.Mutex
	free     int64
	maxFiles int
	files    map[string]memoryOutput // by the path of the link
}

type memoryOutput struct {
	file      *os.File
	size      int64 // until its map has ended, the most that it may be
	abandoned bool
}

func newMemoryOutputs(size int64) *memoryOutputs {
	return &memoryOutputs{free: size, maxFiles: min(resources.MaxOpenFiles()/4, 1<<16), files: map[string]memoryOutput{}}
}

// reserve returns how large an output the map may write through the link at path, which is zero if there is none.
func (m *memoryOutputs) reserve(path string, split wire.Split) (room int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if room = min(2*split.Length()+1<<20, m.free); room <= 0 || len(m.files) >= m.maxFiles {
		return 0
	}
	file, err := createInMemory()
	if err != nil {
		return 0
	}
	if os.Symlink(fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd()), path) != nil {
		file.Close()
		return 0
	}
	m.files[path] = memoryOutput{file: file, size: room}
	m.free -= room
	return room
}

// trim takes back the room that a map has not used.
func (m *memoryOutputs) trim(path string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if output, offered := m.files[path]; offered {
		if info, err := output.file.Stat(); err == nil {
			m.files[path] = memoryOutput{file: output.file, size: info.Size()}
			m.free = m.free + output.size - info.Size()
		}
	}
}

// remove removes whatever is at path. The link goes first, as its descriptor will be reused.
func (m *memoryOutputs) remove(path string) error {
	if err := store.RemoveScratch(path); err != nil {
		m.abandon(path)
		return err
	}
	m.mu.Lock()
	output, offered := m.files[path]
	delete(m.files, path)
	m.free += output.size
	m.mu.Unlock()
	if offered {
		output.file.Close()
	}
	return nil
}

// abandon frees the memory of an output whose link cannot be removed now. The descriptor
// stays open, or the link could come to lead to another map's output.
func (m *memoryOutputs) abandon(path string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if output, offered := m.files[path]; offered {
		_ = output.file.Truncate(0) // it fails only for a file that is sealed
		m.files[path] = memoryOutput{file: output.file, abandoned: true}
		m.free += output.size
	}
}

// closeAbandoned is for a folder that has been emptied.
func (m *memoryOutputs) closeAbandoned(dir string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for path, output := range m.files {
		if output.abandoned && filepath.Dir(path) == dir {
			output.file.Close()
			delete(m.files, path)
		}
	}
}

// close is for when nothing reads the links any more.
func (m *memoryOutputs) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, output := range m.files {
		output.file.Close()
	}
	clear(m.files)
}

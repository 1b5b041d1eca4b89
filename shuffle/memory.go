package shuffle

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"mrw/wire"
)

// Memory is the space in which one attempt sorts or merges. Its content is
// arbitrary at the start, and it must never hold a pointer.
type Memory []byte

// The range of sizes of a Memory. Offsets into it are 32 bits wide.
const (
	MinMemory = 2 << 20
	MaxMemory = 1 << 30
)

// MapMemory reserves size bytes for the life of the process. They lie outside
// Go's heap, which would otherwise grow to twice the size, and they cost nothing
// until touched.
func MapMemory(size int) (Memory, error) {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("reserving %d bytes of memory: %w", size, err)
	}
	preferHugePages(memory)
	return memory, nil
}

// RecordLimit is the size of the largest record that can pass through m. A
// merge must hold several at once in the half that is not otherwise in use.
func (m Memory) RecordLimit() int { return min(len(m)/16, wire.MaxRecordBytes) }

// Take cuts size bytes off the front of m, keeping what is left aligned.
func (m *Memory) Take(size int) Memory {
	taken := (*m)[:size:size]
	*m = (*m)[min(aligned(size), len(*m)):]
	return taken
}

func aligned(size int) int { return (size + 63) &^ 63 }

// viewAs reinterprets memory as a slice of T, which must hold no pointers.
func viewAs[T any](memory Memory) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(element)))
}

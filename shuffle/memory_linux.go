package shuffle

import "golang.org/x/sys/unix"

// preferHugePages spares the random reads of sorting and hashing most of their
// TLB misses. It is only advice, so a refusal changes nothing else.
func preferHugePages(memory Memory) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }

package scratch

import "syscall"

// Faulting in a large result a small page at a time costs more than computing it.
func preferHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }

package scratch

import (
	"syscall"

	"github.com/simdkern/simdkern/internal/pool"
)

// useHugePages backs new memory with huge pages now, since faulting it in a
// small page at a time costs more than computing a result. MADV_COLLAPSE acts
// once. MADV_HUGEPAGE would stay on the heap after the result had gone, and
// have the kernel fill in whatever the program kept there next.
func useHugePages(memory []byte) {
	const madvCollapse = 25
	pool.For(pool.Workers(), len(memory)/hugePage, func(i int) {
		page := memory[i*hugePage:][:hugePage]
		page[0] = 0 // the kernel passes over a range that was never touched
		_ = syscall.Madvise(page, madvCollapse)
	})
}

package vector

import (
	"runtime/metrics"
	"unsafe"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pool"
)

// Were vectors handed to the workers in plain sight, the compiler would move
// every caller's three-element array to the heap. So they are handed over
// untracked, and only when they cannot lie on a stack, which might move.

// Untracked returns s, without the compiler concluding that s escapes if the
// result does. The result may go only to as many workers as [Workers] allows.
func Untracked[E any](s []E) []E {
	type words [3]uintptr
	var same []E
	*(*words)(unsafe.Pointer(&same)) = *(*words)(unsafe.Pointer(&s))
	return same
}

// Workers is [pool.WorkersFor] for untracked slices as long as x.
func Workers[T asm.Float](cycles float64, x []T) int {
	if workers := pool.WorkersFor(cycles); workers > 1 && !mayBeOnStack(len(x)*asm.SizeOf[T]()) {
		return workers
	}
	return 1
}

// mayBeOnStack reports whether the stacks of all goroutines together could hold so many bytes.
func mayBeOnStack(bytes int) bool {
	stacks := []metrics.Sample{{Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(stacks)
	return uint64(bytes) <= stacks[0].Value.Uint64()
}

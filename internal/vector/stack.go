package vector

import (
	"runtime/metrics"
	"unsafe"
)

// Were vectors handed to the workers in plain sight, the compiler would move
// every caller's three-element array to the heap. So they are handed over
// untracked, and only when they cannot lie on a stack, which might move.

// untracked returns s, without the compiler concluding that s escapes if the result does.
func untracked[E any](s []E) []E {
	type words [3]uintptr
	var same []E
	*(*words)(unsafe.Pointer(&same)) = *(*words)(unsafe.Pointer(&s))
	return same
}

// mayBeOnStack reports whether the stacks of all goroutines together could hold so many bytes.
func mayBeOnStack(bytes int) bool {
	stacks := []metrics.Sample{{Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(stacks)
	return uint64(bytes) <= stacks[0].Value.Uint64()
}

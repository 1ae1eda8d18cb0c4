package scratch

import (
	"sync"

	"github.com/simdkern/simdkern/asm"
)

// A Recycler keeps objects of one generic type between calls, so that small
// calls allocate nothing. It has a pool for each precision.
type Recycler [2]sync.Pool

// Reuse returns an object as it was recycled, or a zero one.
func Reuse[T asm.Float, Object any](r *Recycler) *Object {
	if o, ok := r[asm.SizeOf[T]()/8].Get().(*Object); ok {
		return o
	}
	return new(Object)
}

// Recycle ends the life of an object, which must no longer point at a caller's memory.
func Recycle[T asm.Float, Object any](r *Recycler, o *Object) { r[asm.SizeOf[T]()/8].Put(o) }

// Resized returns s with length n, and keeps its storage if it can.
func Resized[E any](s []E, n int) []E {
	if cap(s) < n {
		return make([]E, n)
	}
	return s[:n]
}

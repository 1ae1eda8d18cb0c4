// Package guard gives tests slices that touch an inaccessible page, so that a stray read or write faults.
// On systems other than Linux and macOS the slices are ordinary memory.
package guard

import (
	"os"
	"testing"
	"unsafe"
)

// Element is a type that a guarded slice can hold.
type Element interface{ float32 | float64 | int }

// Region is memory with an inaccessible page on either side. All slices taken from it share that memory.
type Region struct{ memory []byte }

// New returns a zeroed region of at least the given size, which lasts until the test ends.
func New(t testing.TB, bytes int) *Region {
	t.Helper()
	page := os.Getpagesize()
	return &Region{allocate(t, max(1, (bytes+page-1)/page)*page)}
}

// Head returns the first n elements of r, as they were last left. It panics if they do not fit.
func Head[T Element](r *Region, n int) []T {
	return elements[T](r)[:n:n]
}

// Tail returns the last n elements of r, as they were last left. It panics if they do not fit.
// Go keeps even an empty slice pointing into its array, so an empty tail sits at the head.
func Tail[T Element](r *Region, n int) []T {
	all := elements[T](r)
	return all[len(all)-n:]
}

// Before returns n zeros with an inaccessible page just before them.
func Before[T Element](t testing.TB, n int) []T {
	t.Helper()
	return Head[T](New(t, n*sizeOf[T]()), n)
}

// After returns n zeros with an inaccessible page just after them.
func After[T Element](t testing.TB, n int) []T {
	t.Helper()
	return Tail[T](New(t, n*sizeOf[T]()), n)
}

func elements[T Element](r *Region) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&r.memory[0])), len(r.memory)/sizeOf[T]())
}

func sizeOf[T Element]() int { return int(unsafe.Sizeof(T(0))) }

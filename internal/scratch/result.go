package scratch

import (
	"unsafe"

	"github.com/simdkern/simdkern/asm"
)

// hugePage is the size of a huge page on amd64, and on arm64 with 4 KiB pages.
const hugePage = 2 << 20

// Result allocates zeroed memory that goes to the user.
func Result[E Plain](n int) []E {
	s := make([]E, n)
	if size := n * int(unsafe.Sizeof(*new(E))); size >= 4*hugePage {
		memory := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size)
		memory = memory[-uintptr(unsafe.Pointer(&s[0]))%hugePage:]
		useHugePages(memory[:len(memory)/hugePage*hugePage])
	}
	return s
}

// AlignedResult is Result for memory that starts a cache line.
func AlignedResult[T asm.Float](n int) []T {
	s := Result[T](n + asm.CacheLine/asm.SizeOf[T]())
	return s[int(-uintptr(unsafe.Pointer(&s[0]))%asm.CacheLine)/asm.SizeOf[T]():][:n]
}

// Resize returns s with length n and arbitrary content, or a new Result if s has no room.
func Resize[E Plain](s []E, n int) []E {
	if cap(s) < n {
		return Result[E](n)
	}
	return s[:n]
}

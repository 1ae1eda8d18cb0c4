package scratch

import (
	"strings"
	"unsafe"

	"github.com/simdkern/simdkern/asm"
)

// hugePage is the size of a huge page on amd64, and on arm64 with 4 KiB pages.
const hugePage = 2 << 20

// Result allocates zeroed memory that goes to the user.
func Result[E Plain](n int) []E { return onHugePages(make([]E, n)) }

// Unwritten is Result for a caller that writes every element before anyone else can see one.
// Go would clear the memory first, on one core, which can cost as much as computing it.
func Unwritten[T asm.Float](n int) []T {
	const worthwhile = 1 << 20 // bytes; clearing fewer brings them into the cache more cheaply than the first writes would
	size := n * asm.SizeOf[T]()
	if size < worthwhile {
		return make([]T, n)
	}
	// Only a builder allocates without clearing. Nothing else holds its string, so its bytes can change.
	var b strings.Builder
	b.Grow(size)
	b.WriteByte(0)
	return onHugePages(unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(b.String()))), n))
}

func onHugePages[E Plain](s []E) []E {
	if size := len(s) * int(unsafe.Sizeof(*new(E))); size >= 4*hugePage {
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

package scratch

import "unsafe"

// hugePage is the size of a huge page on amd64, and on arm64 with 4 KiB pages.
const hugePage = 2 << 20

// Result allocates zeroed memory that goes to the user.
func Result[E Plain](n int) []E {
	s := make([]E, n)
	if size := n * int(unsafe.Sizeof(*new(E))); size >= 4*hugePage {
		memory := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size)
		memory = memory[-uintptr(unsafe.Pointer(&s[0]))%hugePage:]
		preferHugePages(memory[:len(memory)/hugePage*hugePage])
	}
	return s
}

package gonumx

import "unsafe"

// Gonum's complex assembly, which only amd64 has, faults on two kinds of valid
// slice. The functions here replace such a slice with a copy, and pass any other through.

type complexNumber interface{ complex64 | complex128 }

// aligned returns s at a multiple of a whole number's size, which the assembly
// assumes. Go promises only half of that, as an array within a struct shows.
func aligned[C complexNumber](s []C) []C {
	if gonumHasAssembly && uintptr(unsafe.Pointer(unsafe.SliceData(s)))%unsafe.Sizeof(s[0]) != 0 {
		return standIn(s)
	}
	return s
}

// padded is aligned for the second vector of a dot product. If that is strided
// and of complex64, the assembly reads one number past it, which must not be on another page.
func padded[C complexNumber](s []C, strided bool) []C {
	const size, page = 8, 4096
	address := uintptr(unsafe.Pointer(unsafe.SliceData(s)))
	if gonumHasAssembly && unsafe.Sizeof(s[0]) == size && strided && (address+size*uintptr(len(s)))%page == 0 {
		return standIn(s)
	}
	return aligned(s)
}

// standIn copies s to the heap, which aligns it. A second copy lies beyond the
// result's length: it pads the first, and tells writeBack what has changed.
//
//go:noinline
func standIn[C complexNumber](s []C) []C {
	return append(append(make([]C, 0, 2*len(s)), s...), s...)[:len(s)]
}

// writeBack stores in s what a routine has changed in out, if that is a stand-in.
func writeBack[C complexNumber](s, out []C) {
	if unsafe.SliceData(s) != unsafe.SliceData(out) {
		storeChanges(s, out)
	}
}

// storeChanges leaves the rest of s alone, since the gaps in an operand may be another goroutine's.
func storeChanges[C complexNumber](s, out []C) {
	// Comparing bytes sees a change in the sign of a zero, and none in a NaN that was left alone.
	bytes := func(v *C) string { return unsafe.String((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v)) }
	before := out[len(s) : 2*len(s)]
	for i := range s {
		if bytes(&out[i]) != bytes(&before[i]) {
			s[i] = out[i]
		}
	}
}

//go:build linux || darwin

package guard

import (
	"runtime/debug"
	"testing"
	"unsafe"
)

var sink byte

func faults(p unsafe.Pointer, offset int) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { faulted = recover() != nil }()
	sink = *(*byte)(unsafe.Add(p, offset))
	return false
}

func TestOneByteOutsideFaults(t *testing.T) {
	if disabled {
		t.Skip("GUARD_PAGES is off")
	}
	for _, n := range []int{1, 7, 1024, 1025} {
		if p := unsafe.Pointer(&Before[float32](t, n)[0]); faults(p, 0) || !faults(p, -1) {
			t.Errorf("Before(%d) does not start at a guard page", n)
		}
		if p := unsafe.Pointer(&After[float32](t, n)[0]); faults(p, 4*n-1) || !faults(p, 4*n) {
			t.Errorf("After(%d) does not end at a guard page", n)
		}
	}
}

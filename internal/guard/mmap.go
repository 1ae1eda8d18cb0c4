//go:build linux || darwin

package guard

import (
	"os"
	"runtime"
	"syscall"
	"testing"
)

// An emulator may fault on lanes that an instruction masks off.
var disabled = os.Getenv("GUARD_PAGES") == "off"

// The end of Go's heap is an inaccessible page too. Growing the heap once moves it out of the tests' reach.
func init() {
	if disabled {
		runtime.KeepAlive(make([]byte, 1<<30))
		runtime.GC()
	}
}

// allocate maps size bytes, a whole number of pages, between two inaccessible pages.
func allocate(t testing.TB, size int) []byte {
	t.Helper()
	if disabled {
		return make([]byte, size)
	}
	page := os.Getpagesize()
	mapping, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatalf("guard: mmap: %v", err)
	}
	t.Cleanup(func() {
		if err := syscall.Munmap(mapping); err != nil {
			t.Errorf("guard: munmap: %v", err)
		}
	})
	inside := mapping[page : page+size]
	if err := syscall.Mprotect(inside, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatalf("guard: mprotect: %v", err)
	}
	return inside
}

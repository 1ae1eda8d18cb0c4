//go:build unix

package kern_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"github.com/simdkern/simdkern/kern"
)

// A file of float32 numbers, searched where it lies.
func ExampleView_mappedFile() {
	const rows, cols = 3, 2
	file, err := os.CreateTemp("", "points")
	if err != nil {
		panic(err)
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	if err := binary.Write(file, binary.NativeEndian, []float32{0, 0, 3, 4, 1, 1}); err != nil {
		panic(err)
	}

	mapped, err := syscall.Mmap(int(file.Fd()), 0, rows*cols*4, syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		panic(err)
	}
	defer func() { _ = syscall.Munmap(mapped) }()
	points := kern.View(rows, cols, unsafe.Slice((*float32)(unsafe.Pointer(&mapped[0])), len(mapped)/4))

	query := kern.View(1, cols, []float32{3, 3})
	fmt.Println(kern.Pairwise(kern.SqDist(), query, points).Smallest(2).Row(0))
	// Output: [1 2] [1 8]
}

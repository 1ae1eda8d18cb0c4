// Package check validates the shapes and the memory that callers pass.
package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/simdkern/simdkern/asm"
)

// Length returns an error unless a slice of length got has length want.
func Length(name string, got, want int) error {
	if got != want {
		return fmt.Errorf("%s has length %d, want %d", name, got, want)
	}
	return nil
}

// MaxResult is the most that the library allocates for one result, in bytes.
const MaxResult = min(64<<30, math.MaxInt)

// Allocation returns an error unless the library may allocate rows×cols elements of the given size.
func Allocation(rows, cols, size int) error {
	if rows < 0 || cols < 0 {
		return fmt.Errorf("the result would be %d×%d: sizes cannot be negative", rows, cols)
	}
	return withinLimit("result", rows, cols, size, "give an Into form your own storage, or use a matrix-free form such as Smallest, MulVec or Blocks")
}

// Copy is [Allocation] for a copy of n points that the library works on.
func Copy(n, features, size int) error {
	return withinLimit("copy of the points", n, features, size, "take fewer of them at a time")
}

func withinLimit(what string, rows, cols, size int, advice string) error {
	if bytes := float64(rows) * float64(cols) * float64(size); bytes > MaxResult {
		return fmt.Errorf("a %d×%d %s needs %.4g GiB, over the limit of %.0f GiB: %s", rows, cols, what, bytes/(1<<30), float64(MaxResult)/(1<<30), advice)
	}
	return nil
}

// In puts the name of a public function before an error, if there is one. A context's error stays as it is.
func In(function string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fmt.Errorf("%s: %w", function, err)
}

// Must panics with [In] of an error, if there is one.
func Must(function string, err error) {
	if err != nil {
		panic(In(function, err))
	}
}

// A Region is rows of memory at equal distances, in bytes. It is comparable:
// equal regions are the same memory in the same shape.
type Region struct {
	start               unsafe.Pointer
	rows, width, stride uintptr
}

// Repeated returns so many copies of a region of one row, stride bytes apart.
func (r Region) Repeated(rows, stride int) Region {
	return Region{r.start, uintptr(rows), r.width, uintptr(stride)}
}

// Span returns the memory of a slice.
func Span[E asm.Float | int](s []E) Region {
	if len(s) == 0 {
		return Region{}
	}
	width := uintptr(len(s)) * unsafe.Sizeof(s[0])
	return Region{unsafe.Pointer(&s[0]), 1, width, width}
}

func (r Region) end() uintptr { return uintptr(r.start) + (r.rows-1)*r.stride + r.width }

// Overlaps reports whether two regions share a byte. Views that interleave
// without touching, such as two sets of columns of one matrix, do not.
func (r Region) Overlaps(other Region) bool {
	return r.end() > uintptr(other.start) && other.end() > uintptr(r.start) && r.sharesRow(other)
}

// Bounds returns the addresses between which the region lies.
func (r Region) Bounds() (low, high uintptr) { return uintptr(r.start), r.end() }

// Address returns where a slice starts, to compare with Bounds.
func Address[T asm.Float](s []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s))) }

func (r Region) sharesRow(other Region) bool {
	if r.rows > other.rows {
		r, other = other, r
	}
	for i := range r.rows {
		low := uintptr(r.start) + i*r.stride
		// Only the first row of other that ends after low can begin before this row ends.
		var j uintptr
		if firstEnd := uintptr(other.start) + other.width; firstEnd <= low {
			j = (low-firstEnd)/other.stride + 1
		}
		if j < other.rows && uintptr(other.start)+j*other.stride < low+r.width {
			return true
		}
	}
	return false
}

// Apart returns an error if an output overlaps an input.
func Apart(outName string, out Region, inName string, in Region) error {
	if out.Overlaps(in) {
		return fmt.Errorf("%s overlaps %s", outName, inName)
	}
	return nil
}

// Staggered reports whether two slices of one length overlap without being the same.
func Staggered[T asm.Float](x, y []T) bool {
	a, b := uintptr(unsafe.Pointer(unsafe.SliceData(x))), uintptr(unsafe.Pointer(unsafe.SliceData(y)))
	bytes := uintptr(len(x)) * unsafe.Sizeof(x[0])
	return a != b && (a-b < bytes || b-a < bytes)
}

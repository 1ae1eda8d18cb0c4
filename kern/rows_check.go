package kern

import (
	"unsafe"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A rowInput is memory that a row function reads.
type rowInput struct {
	name   string
	region check.Region
}

// rowSource panics unless m is a valid matrix.
func rowSource[T Float](function, name string, m Matrix[T]) rowInput {
	check.Must(function, m.checked().Valid(name))
	return rowInput{name, m.checked().Region()}
}

// mustBeSameOrApart panics if dst overlaps an input without being that very memory.
func mustBeSameOrApart(function string, dst check.Region, inputs ...rowInput) {
	for _, in := range inputs {
		if dst != in.region {
			check.Must(function, check.Apart("dst", dst, in.name, in.region))
		}
	}
}

// vectorResult returns dst if it can take n results, or new memory if it is nil.
func vectorResult[E Float | int](function string, dst []E, n int, inputs ...rowInput) []E {
	if dst == nil {
		check.Must(function, check.Allocation(n, 1, int(unsafe.Sizeof(dst[0]))))
		return scratch.Result[E](n)
	}
	check.Must(function, check.Length("dst", len(dst), n))
	mustBeSameOrApart(function, check.Span(dst), inputs...)
	return dst
}

// matrixResult is vectorResult for a matrix.
func matrixResult[T Float](function string, dst *Matrix[T], rows, cols int, in rowInput) Matrix[T] {
	if dst == nil {
		return allocate(function, rows, cols, scratch.Unwritten[T])
	}
	check.Must(function, dst.checked().Shaped("dst", rows, cols))
	mustBeSameOrApart(function, dst.checked().Region(), in)
	return *dst
}

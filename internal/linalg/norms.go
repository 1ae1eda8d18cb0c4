package linalg

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/vector"
)

// IndexOfLargest returns the first index of the largest |x[i]|, in an x that
// is not empty. As BLAS does, it passes over a NaN unless that comes first.
func IndexOfLargest[T asm.Float](x []T) int {
	if math.IsNaN(float64(x[0])) {
		return 0
	}
	first, largest, n := 0, T(0), len(x)
	for at := 0; at < n; at += vector.Chunk {
		if v := asm.LargestAbs(x[at:min(at+vector.Chunk, n)]); v > largest {
			first, largest = at, v
		}
	}
	const stretch = 64
	for first+stretch < n && asm.LargestAbs(x[first:first+stretch]) < largest {
		first += stretch
	}
	return first + slices.IndexFunc(x[first:], func(v T) bool { return v == largest || v == -largest })
}

// AddAbsSums adds the magnitudes in a half of a, or in the whole, to the sums of their
// rows and of their columns, which may be one slice. A half goes without its diagonal.
func AddAbsSums(rows, cols []float64, a asm.Strided[float64], half gemm.Half) {
	for i := range rows {
		first, end := half.Span(i+int(half), len(cols))
		for at := first; at < end; at += vector.Chunk {
			total := asm.AddAbs(cols[at:min(at+vector.Chunk, end)], a.From(i, at).Data)
			rows[i] += total
		}
	}
}

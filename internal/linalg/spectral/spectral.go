// Package spectral finds eigenvalues and singular values, and their vectors.
// Both go the same way: package householder condenses the matrix, package
// secular diagonalizes the result, and the reflections take its vectors back.
package spectral

import (
	"context"
	"errors"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/linalg/secular"
	"github.com/simdkern/simdkern/internal/vector"
)

// These are the errors that do not come from a context.
var (
	ErrNotFinite   = errors.New("the matrix is not finite")
	ErrConvergence = errors.New("the iteration did not converge")
)

// normalize scales a half of the m×n matrix a, or the whole, so that squares and their
// sums stay within the range, and returns the power of two that it scaled by.
func normalize(ctx context.Context, a asm.Strided[float64], m, n int, half gemm.Half) (scale float64, err error) {
	if half == gemm.Whole {
		m, n = dense.Flatten(a, a, m, n)
	}
	eachRun := func(do func(x []float64)) {
		for i := range m {
			first, end := half.Span(i, n)
			for at := first; at < end && err == nil; at, err = at+vector.Chunk, ctx.Err() {
				do(a.Row(i, min(at+vector.Chunk, end))[at:])
			}
		}
	}
	largest, finite := 0.0, true
	eachRun(func(x []float64) {
		largest, finite = max(largest, asm.LargestAbs(x)), finite && asm.SqDist(x, x) == 0
	})
	// Scaling down any further would lose small entries to underflow.
	const limit = 0x1p400
	switch {
	case !finite:
		return 0, ErrNotFinite
	case largest > limit:
		scale = limit * secular.Normalizer(largest)
	case 0 < largest && largest < 1/limit:
		scale = secular.Normalizer(largest)
	default:
		return 1, err
	}
	eachRun(func(x []float64) { asm.Scale(scale, x, x) })
	return scale, err
}

// gather sets the rows of dst to the given rows of the square matrix src, which is stored by rows.
func gather(ctx context.Context, dst, src linalg.Matrix, rows []int) error {
	const size = 32
	n := len(rows)
	return linalg.Each(ctx, float64(n)*float64(n), dense.CeilDiv(n, size), func(task int) {
		var list [size][]float64
		top := task * size
		height := min(size, n-top)
		for i := range height {
			if list[i] = src.Row(rows[top+i], n); !dst.Transposed {
				copy(dst.Row(top+i, n), list[i])
			}
		}
		if dst.Transposed {
			asm.TransposeSlices(dst.From(top, 0).Strided, list[:height], n)
		}
	})
}

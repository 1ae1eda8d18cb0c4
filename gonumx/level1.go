package gonumx

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/vector"
)

// isRun reports whether x holds n numbers in a row.
func isRun[T asm.Float](n int, x []T, inc int) bool { return inc == 1 && n <= len(x) }

func dot[T asm.Float](n int, x []T, incX int, y []T, incY int) (T, bool) {
	switch {
	case !holds(n, 1, x, incX) || !holds(n, 1, y, incY):
		return 0, false
	case incX != 1 || incY != 1:
		return stridedDot(n, x, incX, y, incY), true
	case n <= vector.Chunk:
		return asm.Dot(x[:n], y), true
	}
	return vector.Run(vector.Dot, 0, x[:n], y[:n]), true
}

// stridedDot is where LAPACK's condition estimates spend their time.
func stridedDot[T asm.Float](n int, x []T, incX int, y []T, incY int) T {
	var s0, s1, s2, s3 float64
	i, j := 0, 0
	for ; n >= 4; n, i, j = n-4, i+4*incX, j+4*incY {
		s0 += float64(x[i] * y[j])
		s1 += float64(x[i+incX] * y[j+incY])
		s2 += float64(x[i+2*incX] * y[j+2*incY])
		s3 += float64(x[i+3*incX] * y[j+3*incY])
	}
	for ; n > 0; n, i, j = n-1, i+incX, j+incY {
		s0 += float64(x[i] * y[j])
	}
	return T((s0 + s1) + (s2 + s3))
}

func axpy[T asm.Float](n int, alpha T, x []T, incX int, y []T, incY int) bool {
	switch {
	case !isRun(n, x, incX) || !isRun(n, y, incY) || check.Staggered(x[:n], y):
		return false
	case n <= vector.Chunk:
		asm.Axpy(alpha, x[:n], y)
	default:
		vector.Run(vector.Axpy, alpha, x[:n], y[:n])
	}
	return true
}

func scal[T asm.Float](n int, alpha T, x []T, incX int) bool {
	if !isRun(n, x, incX) {
		return false
	}
	vector.Run(vector.Scale, alpha, x[:n], x[:n])
	return true
}

func swap[T asm.Float](n int, x []T, incX int, y []T, incY int) bool {
	if !isRun(n, x, incX) || !isRun(n, y, incY) || check.Staggered(x[:n], y) {
		return false
	}
	for at := 0; at < n; at += vector.Chunk {
		asm.Swap(x[at:min(at+vector.Chunk, n)], y[at:])
	}
	return true
}

func nrm2[T asm.Float](n int, x []T, incX int) (T, bool) {
	if !isRun(n, x, incX) {
		return 0, false
	}
	return vector.Norm(x[:n]), true
}

func iamax[T asm.Float](n int, x []T, incX int) (int, bool) {
	if !isRun(n, x, incX) {
		return 0, false
	}
	return linalg.IndexOfLargest(x[:n]), true
}

// start returns the index of a vector's first number, which is the highest if it runs backwards.
func start(n, inc int) int { return max(0, (1-n)*inc) }

// gather returns n numbers that lie inc apart as a run: themselves, or a copy.
func gather[T asm.Float](arena *scratch.Arena, n int, x []T, inc int) []T {
	if inc == 1 {
		return x[:n]
	}
	run := scratch.Take[T](arena, n)
	at := start(n, inc)
	for i := range run {
		run[i] = x[at]
		at += inc
	}
	return run
}

// scatter stores what gather returned.
func scatter[T asm.Float](x []T, inc int, run []T) {
	for i := 0; i < len(run) && inc != 1; i++ {
		x[i*inc] = run[i]
	}
}

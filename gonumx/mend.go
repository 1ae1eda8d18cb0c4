package gonumx

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// mended is gonum's implementation, with corrections to the routines that [BLAS]
// does not speed up. Those that it does speed up use the functions of this file.
type mended struct{ gonum.Implementation }

// Sdsdot returns alpha + x·y, summed in float64. Gonum's adds alpha in float32, and drops it if n is zero.
func (impl mended) Sdsdot(n int, alpha float32, x []float32, incX int, y []float32, incY int) float32 {
	return float32(float64(alpha) + impl.Dsdot(n, x, incX, y, incY))
}

// Up to these sizes a plain loop costs less than preparing the arguments for gonum.
const (
	tinyArea  = 32 // of Ger's matrix
	tinyOrder = 12 // of Syrk's result
)

// A gerMethod is [BLAS.Dger] or [BLAS.Sger].
type gerMethod[T asm.Float] func(m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int)

// gerBackwards does the calls with a negative increment, for which gonum's
// assembly reads outside the vector or does nothing. It turns the vectors round for forwards.
func gerBackwards[T asm.Float](forwards gerMethod[T], m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) {
	stepX, stepY := magnitude(incX), magnitude(incY)
	switch {
	case min(m, n) < 1 || alpha == 0 || !holds(m, 1, x, stepX) || !holds(n, 1, y, stepY) || !holds(m, n, a, lda):
		// Gonum panics or returns at once, and the direction makes no difference to that.
		forwards(m, n, alpha, x, stepX, y, stepY, a, lda)
	case m*n <= tinyArea:
		for i, at := 0, start(m, incX); i < m; i, at = i+1, at+incX {
			addStrided(a[i*lda:][:n], alpha*x[at], y, incY)
		}
	default:
		arena := scratch.Get()
		if incX < 0 {
			x, incX = gather(arena, m, x, incX), 1
		}
		if incY < 0 {
			y, incY = gather(arena, n, y, incY), 1
		}
		forwards(m, n, alpha, x, incX, y, incY, a, lda)
		arena.Free()
	}
}

// magnitude is |inc|, or the nearest int to that.
func magnitude(inc int) int { return max(inc, -max(inc, -math.MaxInt)) }

// addStrided adds factor·y to the row.
func addStrided[T asm.Float](row []T, factor T, y []T, inc int) {
	at := start(len(row), inc)
	for j := range row {
		row[j] += factor * y[at]
		at += inc
	}
}

// gemmWithoutProduct takes the calls with an alpha of zero, for which gonum
// still multiplies A by B, and so passes on a NaN or an infinity in them.
func gemmWithoutProduct[T asm.Float](tA, tB blas.Transpose, m, n, k int, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	if min(m, n, k) < 1 || !holdsOperand(tA, m, k, a, lda) || !holdsOperand(tB, k, n, b, ldb) || !holds(m, n, c, ldc) {
		return false
	}
	for i := 0; i < m && beta != 1; i++ {
		row := c[i*ldc:][:n]
		if beta == 0 {
			clear(row)
			continue
		}
		for j := range row {
			row[j] *= beta
		}
	}
	return true
}

// holdsTransposedSyrk reports whether a Syrk is transposed and valid, and has something to write.
func holdsTransposedSyrk[T asm.Float](tA blas.Transpose, n, k int, a []T, lda int, c []T, ldc int) bool {
	return transposes(tA) && n > 0 && holds(n, n, c, ldc) && (k == 0 && lda >= n || k > 0 && holds(k, n, a, lda))
}

func clearLower[T asm.Float](n int, c []T, ldc int) {
	for i := range n {
		clear(c[i*ldc:][:i+1])
	}
}

// tinyLowerSyrk sets the lower half of C to alpha·Aᵀ·A.
func tinyLowerSyrk[T asm.Float](n, k int, alpha T, a []T, lda int, c []T, ldc int) {
	for i := range n {
		for j := range i + 1 {
			var sum T
			for l := range k {
				sum += alpha * a[l*lda+i] * a[l*lda+j]
			}
			c[i*ldc+j] = sum
		}
	}
}

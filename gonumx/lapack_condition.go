package gonumx

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/scratch"
)

type triangle = linalg.Triangular[float64]

// Dpocon estimates the reciprocal condition number of a matrix from its Cholesky factor and its norm.
func (impl LAPACK) Dpocon(uplo blas.Uplo, n int, a []float64, lda int, anorm float64, work []float64, iwork []int) float64 {
	if hasOrder(n, leastOrder.Condition) && isHalf(uplo) && holds(n, n, a, lda) && len(work) >= 3*n && len(iwork) >= n {
		u := triangle{Operand: linalg.Matrix{Strided: matrix(a, lda), Transposed: uplo == blas.Lower}, Half: half(uplo)}
		if rcond, done := impl.estimate(lapack.MaxColumnSum, n, anorm, work, iwork, u.T(), u); done {
			return rcond
		}
	}
	return impl.plainLAPACK.Dpocon(uplo, n, a, lda, anorm, work, iwork)
}

// Dgecon estimates the reciprocal condition number of a matrix from its LU factors and its norm.
func (impl LAPACK) Dgecon(norm lapack.MatrixNorm, n int, a []float64, lda int, anorm float64, work []float64, iwork []int) float64 {
	if hasOrder(n, leastOrder.Condition) && isSum(norm) && holds(n, n, a, lda) && len(work) >= 4*n && len(iwork) >= n {
		l, u := triangle{Operand: rows(a, lda), Half: gemm.Lower, Unit: true}, triangle{Operand: rows(a, lda), Half: gemm.Upper}
		if rcond, done := impl.estimate(norm, n, anorm, work, iwork, l, u); done {
			return rcond
		}
	}
	return impl.plainLAPACK.Dgecon(norm, n, a, lda, anorm, work, iwork)
}

// Dtrcon estimates the reciprocal condition number of a triangular matrix.
func (impl LAPACK) Dtrcon(norm lapack.MatrixNorm, uplo blas.Uplo, diag blas.Diag, n int, a []float64, lda int, work []float64, iwork []int) float64 {
	if hasOrder(n, leastOrder.Condition) && isSum(norm) && len(work) >= 3*n && len(iwork) >= n {
		if t, ok := triangular(uplo, blas.NoTrans, diag, n, a, lda); ok {
			if rcond, done := impl.estimate(norm, n, impl.Dlantr(norm, uplo, diag, n, n, a, lda, work), work, iwork, t); done {
				return rcond
			}
		}
	}
	return impl.plainLAPACK.Dtrcon(norm, uplo, diag, n, a, lda, work, iwork)
}

// estimate runs gonum's estimator on the inverse of a product of triangles, but with plain
// solves. It gives up near the ends of the range, where gonum's slow, rescaling ones are needed.
func (impl LAPACK) estimate(norm lapack.MatrixNorm, n int, anorm float64, work []float64, iwork []int,
	factors ...triangle,
) (rcond float64, done bool) {
	const limit = 0x1p900
	isModerate := func(v float64) bool { return 1/limit < v && v < limit }
	if !isModerate(anorm) {
		return 0, false
	}
	var (
		x, inverseNorm = work[:n], 0.0
		request        int // 1 for a product with the inverse, 2 for one with its transpose, and 0 for no more
		state          [3]int
	)
	for {
		if inverseNorm, request = impl.Dlacn2(n, work[n:], x, iwork, inverseNorm, request, &state); request == 0 {
			return 1 / inverseNorm / anorm, isModerate(inverseNorm)
		}
		for i, t := range factors {
			if (request == 1) != (norm == lapack.MaxColumnSum) {
				t = factors[len(factors)-1-i].T()
			}
			_ = linalg.SolveVector(context.Background(), t, x)
		}
		if slices.ContainsFunc(x, func(v float64) bool { return !(math.Abs(v) < limit) }) {
			return 0, false
		}
	}
}

func isSum(norm lapack.MatrixNorm) bool {
	return norm == lapack.MaxColumnSum || norm == lapack.MaxRowSum
}

// takesNorm reports whether a norm is one that the condition estimates use, of a valid matrix that is worth taking.
func takesNorm(norm lapack.MatrixNorm, m, n int, a []float64, lda int, work []float64) bool {
	return hasOrder(min(m, n), leastOrder.Norm) && holds(m, n, a, lda) && (norm == lapack.MaxRowSum || norm == lapack.MaxColumnSum && len(work) >= n)
}

// Dlange returns a norm of a matrix.
func (impl LAPACK) Dlange(norm lapack.MatrixNorm, m, n int, a []float64, lda int, work []float64) float64 {
	if !takesNorm(norm, m, n, a, lda, work) {
		return impl.plainLAPACK.Dlange(norm, m, n, a, lda, work)
	}
	return largestSum(norm, m, n, a, lda, gemm.Whole, false)
}

// Dlantr returns a norm of a triangular or trapezoidal matrix.
func (impl LAPACK) Dlantr(norm lapack.MatrixNorm, uplo blas.Uplo, diag blas.Diag, m, n int, a []float64, lda int, work []float64) float64 {
	if !takesNorm(norm, m, n, a, lda, work) || !isHalf(uplo) || diag != blas.Unit && diag != blas.NonUnit {
		return impl.plainLAPACK.Dlantr(norm, uplo, diag, m, n, a, lda, work)
	}
	return largestSum(norm, m, n, a, lda, half(uplo), diag == blas.Unit)
}

// Dlansy returns a norm of a symmetric matrix.
func (impl LAPACK) Dlansy(norm lapack.MatrixNorm, uplo blas.Uplo, n int, a []float64, lda int, work []float64) float64 {
	if !takesNorm(norm, n, n, a, lda, work) || !isHalf(uplo) || len(work) < n {
		return impl.plainLAPACK.Dlansy(norm, uplo, n, a, lda, work)
	}
	sums := work[:n]
	for i := range sums {
		sums[i] = math.Abs(a[i*lda+i])
	}
	linalg.AddAbsSums(sums, sums, matrix(a, lda), half(uplo))
	return slices.Max(sums)
}

func largestSum(norm lapack.MatrixNorm, m, n int, a []float64, lda int, h gemm.Half, unit bool) float64 {
	arena := scratch.Get()
	defer arena.Free()
	rowSums, columnSums := scratch.Filled(arena, m, 0.0), scratch.Filled(arena, n, 0.0)
	for i := 0; i < min(m, n) && h != gemm.Whole; i++ {
		if rowSums[i] = 1; !unit {
			rowSums[i] = math.Abs(a[i*lda+i])
		}
		columnSums[i] = rowSums[i]
	}
	if linalg.AddAbsSums(rowSums, columnSums, matrix(a, lda), h); norm == lapack.MaxRowSum {
		return slices.Max(rowSums)
	}
	return slices.Max(columnSums)
}

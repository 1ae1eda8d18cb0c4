package gonumx

import (
	"context"

	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/linalg/householder"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/tune"
)

// Dpotrf replaces a half of a symmetric matrix by its Cholesky factor, and reports whether it is positive definite.
func (impl LAPACK) Dpotrf(ul blas.Uplo, n int, a []float64, lda int) (ok bool) {
	if !hasOrder(n, leastOrder.Cholesky) || !isHalf(ul) || !holds(n, n, a, lda) {
		return impl.plainLAPACK.Dpotrf(ul, n, a, lda)
	}
	ok, _ = linalg.Cholesky(context.Background(), linalg.Matrix{Strided: matrix(a, lda), Transposed: ul == blas.Lower}, n)
	return ok
}

// Dgetrf replaces a matrix by its LU factors, and reports whether U's diagonal is free of zeros.
func (impl LAPACK) Dgetrf(m, n int, a []float64, lda int, ipiv []int) (ok bool) {
	if pays := hasOrder(min(m, n), leastOrder.LU) || m > n && isLong(m, n); !pays || !holds(m, n, a, lda) || len(ipiv) != min(m, n) {
		return impl.plainLAPACK.Dgetrf(m, n, a, lda, ipiv)
	}
	ok, _ = linalg.LU(context.Background(), matrix(a, lda), m, n, ipiv)
	return ok
}

// Dgetrs solves with LU factors. Many right-hand sides go to gonum in strips, so
// that a worker can take one through the swaps and both triangles without waiting.
func (impl LAPACK) Dgetrs(trans blas.Transpose, n, nrhs int, a []float64, lda int, ipiv []int, b []float64, ldb int) {
	if !hasOrder(min(n, nrhs), leastOrder.Strips) || !holdsOperand(trans, n, n, a, lda) || !holds(n, nrhs, b, ldb) || len(ipiv) != n {
		impl.plainLAPACK.Dgetrs(trans, n, nrhs, a, lda, ipiv, b, ldb)
		return
	}
	// The shape alone decides on the strips, which keeps the bits. They come in pairs.
	pair := dense.EvenSize(nrhs, 2*tune.Active.LAPACK.StripCols, 1)
	width := dense.RoundUp(dense.CeilDiv(pair, 2), asm.ShapeOf[float64]().Panel)
	pool.For(pool.Workers(), dense.CeilDiv(nrhs, width), func(strip int) {
		impl.plainLAPACK.Dgetrs(trans, n, min(width, nrhs-strip*width), a, lda, ipiv, b[strip*width:], ldb)
	})
}

func qrPays(m, n int) bool { return hasOrder(min(m, n), leastOrder.QR) || isLong(m, n) }

// Dgeqrf replaces a matrix by its QR factors.
func (impl LAPACK) Dgeqrf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	if qrPays(m, n) && holds(m, n, a, lda) && len(tau) == min(m, n) && suffices(work, lwork, n) {
		_, _ = householder.LQ(context.Background(), rows(a, lda).T(), n, m, tau)
		lwork = query
	}
	impl.plainLAPACK.Dgeqrf(m, n, a, lda, tau, work, lwork)
}

// Dgelqf replaces a matrix by its LQ factors.
func (impl LAPACK) Dgelqf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	if qrPays(m, n) && holds(m, n, a, lda) && len(tau) >= min(m, n) && suffices(work, lwork, m) {
		_, _ = householder.LQ(context.Background(), rows(a, lda), m, n, tau[:min(m, n)])
		lwork = query
	}
	impl.plainLAPACK.Dgelqf(m, n, a, lda, tau, work, lwork)
}

func qPays(reflections, length int) bool {
	return hasOrder(reflections, leastOrder.Q) || isLong(reflections, length)
}

// Dorgqr replaces the k reflections of a QR factorization by the first n columns of Q.
func (impl LAPACK) Dorgqr(m, n, k int, a []float64, lda int, tau, work []float64, lwork int) {
	if qPays(k, m) && k <= n && n <= m && holds(m, n, a, lda) && len(tau) == k && suffices(work, lwork, n) {
		_ = householder.Sequence{V: rows(a, lda).T(), Tau: tau, Length: m}.Expand(context.Background(), n)
		lwork = query
	}
	impl.plainLAPACK.Dorgqr(m, n, k, a, lda, tau, work, lwork)
}

// Dorglq replaces the k reflections of an LQ factorization by the first m rows of Q.
func (impl LAPACK) Dorglq(m, n, k int, a []float64, lda int, tau, work []float64, lwork int) {
	if qPays(k, n) && k <= m && m <= n && holds(m, n, a, lda) && len(tau) >= k && suffices(work, lwork, m) {
		_ = householder.Sequence{V: rows(a, lda), Tau: tau[:k], Length: n}.Expand(context.Background(), m)
		lwork = query
	}
	impl.plainLAPACK.Dorglq(m, n, k, a, lda, tau, work, lwork)
}

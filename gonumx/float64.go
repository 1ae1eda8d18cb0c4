package gonumx

import (
	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/internal/linalg"
)

var _ blas.Float64 = BLAS{}

// Ddot returns x·y.
func (impl BLAS) Ddot(n int, x []float64, incX int, y []float64, incY int) float64 {
	if reaches(n, least.Run) && dotPays[float64](n, incX, incY) {
		if result, done := dot(n, x, incX, y, incY); done {
			return result
		}
	}
	return impl.Implementation.Ddot(n, x, incX, y, incY)
}

// Dnrm2 returns ‖x‖₂.
func (impl BLAS) Dnrm2(n int, x []float64, incX int) float64 {
	if reaches(n, least.Run) && incX == 1 {
		if result, done := nrm2(n, x, incX); done {
			return result
		}
	}
	return impl.Implementation.Dnrm2(n, x, incX)
}

// Idamax returns the first index of the largest |x[i]|.
func (impl BLAS) Idamax(n int, x []float64, incX int) int {
	if reaches(n, least.ShortRun) && incX == 1 {
		if result, done := iamax(n, x, incX); done {
			return result
		}
	}
	return impl.Implementation.Idamax(n, x, incX)
}

// Daxpy adds alpha·x to y.
func (impl BLAS) Daxpy(n int, alpha float64, x []float64, incX int, y []float64, incY int) {
	if !reaches(n, least.Run) || incX != 1 || incY != 1 || alpha == 0 || !axpy(n, alpha, x, incX, y, incY) {
		impl.Implementation.Daxpy(n, alpha, x, incX, y, incY)
	}
}

// Dscal multiplies x by alpha.
func (impl BLAS) Dscal(n int, alpha float64, x []float64, incX int) {
	if !reaches(n, least.ScaledRun) || incX != 1 || alpha == 0 || !scal(n, alpha, x, incX) {
		impl.Implementation.Dscal(n, alpha, x, incX)
	}
}

// Dswap exchanges x and y.
func (impl BLAS) Dswap(n int, x []float64, incX int, y []float64, incY int) {
	if !reaches(n, least.ShortRun) || incX != 1 || incY != 1 || !swap(n, x, incX, y, incY) {
		impl.Implementation.Dswap(n, x, incX, y, incY)
	}
}

// Dgemv sets y to alpha·op(A)·x + beta·y.
func (impl BLAS) Dgemv(tA blas.Transpose, m, n int, alpha float64,
	a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int,
) {
	if alpha != 0 && covers(m, n, least.Side, least.Area) && gemvPays[float64](tA, m, n, incY) &&
		gemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		return
	}
	if tA != blas.NoTrans && incY == 1 && uint(n) < uint(len(y)) {
		y = y[:n] // With a beta of zero, gonum clears the whole slice.
	}
	if beta != beta {
		alpha = beta // Gonum's assembly takes a beta of NaN for 1.
	}
	impl.Implementation.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
}

// Dsymv sets y to alpha·A·x + beta·y for a symmetric A.
func (impl BLAS) Dsymv(ul blas.Uplo, n int, alpha float64,
	a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int,
) {
	if !reaches(n, least.Symv) || alpha == 0 || !symv(ul, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Dsymv(ul, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Dtrsv sets x to op(A)⁻¹·x for a triangular A.
func (impl BLAS) Dtrsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []float64, lda int, x []float64, incX int,
) {
	if !reaches(n, least.Square) || !trsv(ul, tA, d, n, a, lda, x, incX) {
		impl.Implementation.Dtrsv(ul, tA, d, n, a, lda, x, incX)
	}
}

// Dger adds alpha·x·yᵀ to A.
func (impl BLAS) Dger(m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if incX|incY < 0 {
		gerBackwards(impl.Dger, m, n, alpha, x, incX, y, incY, a, lda)
	} else if !covers(m, n, least.Height, least.Area) || alpha == 0 || !gerPays[float64](m, n, incY) ||
		!ger(m, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Dger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Dsyr adds alpha·x·xᵀ to a symmetric A.
func (impl BLAS) Dsyr(ul blas.Uplo, n int, alpha float64, x []float64, incX int, a []float64, lda int) {
	if !reaches(n, least.Syr) || alpha == 0 || !syr(ul, n, alpha, x, incX, a, lda) {
		impl.Implementation.Dsyr(ul, n, alpha, x, incX, a, lda)
	}
}

// Dsyr2 adds alpha·(x·yᵀ + y·xᵀ) to a symmetric A.
func (impl BLAS) Dsyr2(ul blas.Uplo, n int, alpha float64,
	x []float64, incX int, y []float64, incY int, a []float64, lda int,
) {
	if !reaches(n, least.Square) || alpha == 0 || !syr2(ul, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Dsyr2(ul, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Dgemm sets C to alpha·op(A)·op(B) + beta·C.
func (impl BLAS) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64,
	a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int,
) {
	if alpha == 0 {
		if gemmWithoutProduct(tA, tB, m, n, k, a, lda, b, ldb, beta, c, ldc) {
			return
		}
	} else if fills(m, n, k) && gemmPays(tA, tB, m, n, k) && multiply(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		return
	}
	impl.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

// Dsymm sets C to alpha·A·B + beta·C, or alpha·B·A + beta·C, for a symmetric A.
func (impl BLAS) Dsymm(s blas.Side, ul blas.Uplo, m, n int, alpha float64,
	a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int,
) {
	if !halfPays(partner(s, m, n)) || alpha == 0 || !symm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dsymm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dsyrk sets a symmetric C to alpha·op(A)·op(A)ᵀ + beta·C.
func (impl BLAS) Dsyrk(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float64,
	a []float64, lda int, beta float64, c []float64, ldc int,
) {
	// In this one case gonum multiplies C by a beta of zero, which keeps a NaN or an infinity.
	keepsNaN := tA != blas.NoTrans && ul == blas.Lower && beta == 0
	if pays := halfPays(n, k, tA == blas.NoTrans); (keepsNaN || pays) && alpha != 0 {
		if pays && (n >= least.Gram || tA != blas.NoTrans) && syrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc) {
			return
		}
		if keepsNaN && holdsTransposedSyrk(tA, n, k, a, lda, c, ldc) {
			if n <= tinyOrder {
				tinyLowerSyrk(n, k, alpha, a, lda, c, ldc)
				return
			}
			clearLower(n, c, ldc)
			beta = 1
		}
	}
	impl.Implementation.Dsyrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc)
}

// Dsyr2k sets a symmetric C to alpha·(op(A)·op(B)ᵀ + op(B)·op(A)ᵀ) + beta·C.
func (impl BLAS) Dsyr2k(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float64,
	a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int,
) {
	if !halfPays(n, k, tA == blas.NoTrans) || alpha == 0 || !syr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dsyr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dtrmm sets B to alpha·op(A)·B, or alpha·B·op(A), for a triangular A.
func (impl BLAS) Dtrmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64,
	a []float64, lda int, b []float64, ldb int,
) {
	if !halfPays(partner(s, m, n)) || alpha == 0 || !trianglePays(s, m) ||
		!sweepMatrix(linalg.Trmm, s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Dtrmm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Dtrsm sets B to alpha·op(A)⁻¹·B, or alpha·B·op(A)⁻¹, for a triangular A.
func (impl BLAS) Dtrsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64,
	a []float64, lda int, b []float64, ldb int,
) {
	if !halfPays(partner(s, m, n)) || alpha == 0 || !trianglePays(s, m) ||
		!sweepMatrix(linalg.Trsm, s, ul, tA, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Dtrsm(s, ul, tA, d, m, n, alpha, a, lda, b, ldb)
	}
}

package gonumx

import "gonum.org/v1/gonum/blas"

// These are the complex routines that gonum gets wrong. All but Zgbmv reach
// assembly that faults on some valid slices, so they give it stand-ins for those.

// Zdotu returns xᵀ·y.
func (impl mended) Zdotu(n int, x []complex128, incX int, y []complex128, incY int) complex128 {
	return impl.Implementation.Zdotu(n, aligned(x), incX, padded(y, incX != 1 || incY != 1), incY)
}

// Zdotc returns xᴴ·y.
func (impl mended) Zdotc(n int, x []complex128, incX int, y []complex128, incY int) complex128 {
	return impl.Implementation.Zdotc(n, aligned(x), incX, padded(y, incX != 1 || incY != 1), incY)
}

// Zaxpy adds alpha·x to y.
func (impl mended) Zaxpy(n int, alpha complex128, x []complex128, incX int, y []complex128, incY int) {
	out := aligned(y)
	impl.Implementation.Zaxpy(n, alpha, aligned(x), incX, out, incY)
	writeBack(y, out)
}

// Zgemv sets y to alpha·op(A)·x + beta·y.
func (impl mended) Zgemv(tA blas.Transpose, m, n int, alpha complex128,
	a []complex128, lda int, x []complex128, incX int, beta complex128, y []complex128, incY int,
) {
	out := aligned(y)
	impl.Implementation.Zgemv(tA, m, n, alpha, aligned(a), lda, padded(x, incX != 1), incX, beta, out, incY)
	writeBack(y, out)
}

// Ztrmv sets x to op(A)·x for a triangular A.
func (impl mended) Ztrmv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []complex128, lda int, x []complex128, incX int) {
	out := padded(x, incX != 1)
	impl.Implementation.Ztrmv(ul, tA, d, n, aligned(a), lda, out, incX)
	writeBack(x, out)
}

// Ztpmv is Ztrmv for a packed A.
func (impl mended) Ztpmv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, ap []complex128, x []complex128, incX int) {
	out := padded(x, incX != 1)
	impl.Implementation.Ztpmv(ul, tA, d, n, aligned(ap), out, incX)
	writeBack(x, out)
}

// Ztrsv sets x to op(A)⁻¹·x for a triangular A.
func (impl mended) Ztrsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []complex128, lda int, x []complex128, incX int) {
	out := aligned(x)
	impl.Implementation.Ztrsv(ul, tA, d, n, aligned(a), lda, out, incX)
	writeBack(x, out)
}

// Ztpsv is Ztrsv for a packed A.
func (impl mended) Ztpsv(ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, ap []complex128, x []complex128, incX int) {
	out := aligned(x)
	impl.Implementation.Ztpsv(ul, tA, d, n, aligned(ap), out, incX)
	writeBack(x, out)
}

// Zgeru adds alpha·x·yᵀ to A.
func (impl mended) Zgeru(m, n int, alpha complex128,
	x []complex128, incX int, y []complex128, incY int, a []complex128, lda int,
) {
	out := aligned(a)
	impl.Implementation.Zgeru(m, n, alpha, aligned(x), incX, aligned(y), incY, out, lda)
	writeBack(a, out)
}

// Zgerc adds alpha·x·yᴴ to A.
func (impl mended) Zgerc(m, n int, alpha complex128,
	x []complex128, incX int, y []complex128, incY int, a []complex128, lda int,
) {
	out := aligned(a)
	impl.Implementation.Zgerc(m, n, alpha, aligned(x), incX, aligned(y), incY, out, lda)
	writeBack(a, out)
}

// Zsymm sets C to alpha·A·B + beta·C, or alpha·B·A + beta·C, for a symmetric A.
func (impl mended) Zsymm(s blas.Side, ul blas.Uplo, m, n int, alpha complex128,
	a []complex128, lda int, b []complex128, ldb int, beta complex128, c []complex128, ldc int,
) {
	out := aligned(c)
	impl.Implementation.Zsymm(s, ul, m, n, alpha, aligned(a), lda, aligned(b), ldb, beta, out, ldc)
	writeBack(c, out)
}

// Zhemm is Zsymm for a Hermitian A.
func (impl mended) Zhemm(s blas.Side, ul blas.Uplo, m, n int, alpha complex128,
	a []complex128, lda int, b []complex128, ldb int, beta complex128, c []complex128, ldc int,
) {
	out := aligned(c)
	impl.Implementation.Zhemm(s, ul, m, n, alpha, aligned(a), lda, aligned(b), ldb, beta, out, ldc)
	writeBack(c, out)
}

// Zsyrk sets a symmetric C to alpha·op(A)·op(A)ᵀ + beta·C.
func (impl mended) Zsyrk(ul blas.Uplo, t blas.Transpose, n, k int, alpha complex128,
	a []complex128, lda int, beta complex128, c []complex128, ldc int,
) {
	out := aligned(c)
	impl.Implementation.Zsyrk(ul, t, n, k, alpha, aligned(a), lda, beta, out, ldc)
	writeBack(c, out)
}

// Zherk is Zsyrk for a Hermitian C.
func (impl mended) Zherk(ul blas.Uplo, t blas.Transpose, n, k int, alpha float64,
	a []complex128, lda int, beta float64, c []complex128, ldc int,
) {
	out := aligned(c)
	impl.Implementation.Zherk(ul, t, n, k, alpha, aligned(a), lda, beta, out, ldc)
	writeBack(c, out)
}

// Zsyr2k sets a symmetric C to alpha·(op(A)·op(B)ᵀ + op(B)·op(A)ᵀ) + beta·C.
func (impl mended) Zsyr2k(ul blas.Uplo, t blas.Transpose, n, k int, alpha complex128,
	a []complex128, lda int, b []complex128, ldb int, beta complex128, c []complex128, ldc int,
) {
	out := aligned(c)
	impl.Implementation.Zsyr2k(ul, t, n, k, alpha, aligned(a), lda, aligned(b), ldb, beta, out, ldc)
	writeBack(c, out)
}

// Zher2k is Zsyr2k for a Hermitian C.
func (impl mended) Zher2k(ul blas.Uplo, t blas.Transpose, n, k int, alpha complex128,
	a []complex128, lda int, b []complex128, ldb int, beta float64, c []complex128, ldc int,
) {
	out := aligned(c)
	impl.Implementation.Zher2k(ul, t, n, k, alpha, aligned(a), lda, aligned(b), ldb, beta, out, ldc)
	writeBack(c, out)
}

// Ztrmm sets B to alpha·op(A)·B, or alpha·B·op(A), for a triangular A.
func (impl mended) Ztrmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha complex128,
	a []complex128, lda int, b []complex128, ldb int,
) {
	out := aligned(b)
	impl.Implementation.Ztrmm(s, ul, tA, d, m, n, alpha, aligned(a), lda, out, ldb)
	writeBack(b, out)
}

// Ztrsm is Ztrmm with the inverse of A.
func (impl mended) Ztrsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha complex128,
	a []complex128, lda int, b []complex128, ldb int,
) {
	out := aligned(b)
	impl.Implementation.Ztrsm(s, ul, tA, d, m, n, alpha, aligned(a), lda, out, ldb)
	writeBack(b, out)
}

// Zgbmv is Zgemv for a band matrix. Gonum's reads A and x even when alpha is zero.
func (impl mended) Zgbmv(tA blas.Transpose, m, n, kL, kU int, alpha complex128,
	a []complex128, lda int, x []complex128, incX int, beta complex128, y []complex128, incY int,
) {
	if alpha != 0 || m == 0 || n == 0 {
		impl.Implementation.Zgbmv(tA, m, n, kL, kU, alpha, a, lda, x, incX, beta, y, incY)
		return
	}
	// With a beta of 1, gonum checks the arguments and does no more.
	impl.Implementation.Zgbmv(tA, m, n, kL, kU, 0, a, lda, x, incX, 1, y, incY)
	if tA != blas.NoTrans {
		m = n
	}
	if beta != 1 {
		impl.Zscal(m, beta, y, max(incY, -incY))
	}
}

package gonumx

import (
	"context"

	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
)

func multiply[T asm.Float](tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	opA, okA := operand(tA, m, k, a, lda)
	opB, okB := operand(tB, k, n, b, ldb)
	if !okA || !okB || !holds(m, n, c, ldc) {
		return false
	}
	_ = gemm.Product[T]{M: m, N: n, K: k, Alpha: alpha, Beta: beta, A: opA, B: opB, C: matrix(c, ldc)}.Run(context.Background())
	return true
}

func symm[T asm.Float](s blas.Side, ul blas.Uplo, m, n int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	order, _ := beside(s, m, n)
	if !isSide(s) || !isHalf(ul) || !holds(order, order, a, lda) || !holds(m, n, b, ldb) || !holds(m, n, c, ldc) {
		return false
	}
	_ = linalg.Symm(context.Background(), s == blas.Right, half(ul), m, n, alpha, matrix(a, lda), matrix(b, ldb), beta, matrix(c, ldc))
	return true
}

func syrk[T asm.Float](ul blas.Uplo, tA blas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) bool {
	op, ok := operand(tA, n, k, a, lda)
	if !ok || !isHalf(ul) || !holds(n, n, c, ldc) {
		return false
	}
	_ = linalg.Syrk(context.Background(), half(ul), n, k, alpha, op, beta, matrix(c, ldc))
	return true
}

func syr2k[T asm.Float](ul blas.Uplo, tA blas.Transpose, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	opA, okA := operand(tA, n, k, a, lda)
	opB, okB := operand(tA, n, k, b, ldb)
	if !okA || !okB || !isHalf(ul) || !holds(n, n, c, ldc) {
		return false
	}
	_ = linalg.Syr2k(context.Background(), half(ul), n, k, alpha, opA, opB, beta, matrix(c, ldc))
	return true
}

// A sweep is [linalg.Trmm] or [linalg.Trsm].
type sweep[T asm.Float] func(context.Context, linalg.Side, int, int, T, linalg.Triangular[T], asm.Strided[T]) error

func sweepMatrix[T asm.Float](apply sweep[T], s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha T,
	a []T, lda int, b []T, ldb int,
) bool {
	order, _ := beside(s, m, n)
	t, ok := triangular(ul, tA, d, order, a, lda)
	if !ok || !isSide(s) || !holds(m, n, b, ldb) {
		return false
	}
	_ = apply(context.Background(), s == blas.Right, m, n, alpha, t, matrix(b, ldb))
	return true
}

package gonumx

import (
	"context"

	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/vector"
)

// rowOf views numbers that lie inc apart as a matrix of one row.
func rowOf[T asm.Float](x []T, inc int) dense.Operand[T] {
	return dense.Operand[T]{Strided: matrix(x, inc), Transposed: true}
}

// run views a slice as a matrix of one row.
func run[T asm.Float](x []T) dense.Operand[T] { return dense.Operand[T]{Strided: matrix(x, len(x))} }

func gemv[T asm.Float](tA blas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	if tA != blas.NoTrans {
		m, n = n, m
	}
	op, ok := operand(tA, m, n, a, lda)
	if !ok || !holds(n, 1, x, incX) || !holds(m, 1, y, incY) {
		return false
	}
	arena := scratch.Get()
	defer arena.Free()
	out := gather(arena, m, y, incY)
	_ = gemm.Product[T]{M: 1, N: m, K: n, Alpha: alpha, Beta: beta, A: rowOf(x, incX), B: op.T(), C: run(out).Strided}.Run(context.Background())
	scatter(y, incY, out)
	return true
}

func symv[T asm.Float](ul blas.Uplo, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	if !isHalf(ul) || !holds(n, n, a, lda) || !holds(n, 1, x, incX) || !holds(n, 1, y, incY) {
		return false
	}
	arena := scratch.Get()
	defer arena.Free()
	out := gather(arena, n, y, incY)
	_ = linalg.Symm(context.Background(), linalg.Left, half(ul), n, 1, alpha, matrix(a, lda), matrix(gather(arena, n, x, incX), 1), beta, matrix(out, 1))
	scatter(y, incY, out)
	return true
}

func trsv[T asm.Float](ul blas.Uplo, tA blas.Transpose, d blas.Diag, n int, a []T, lda int, x []T, incX int) bool {
	t, ok := triangular(ul, tA, d, n, a, lda)
	if !ok || !holds(n, 1, x, incX) {
		return false
	}
	arena := scratch.Get()
	defer arena.Free()
	out := gather(arena, n, x, incX)
	_ = linalg.Trsm(context.Background(), linalg.Left, n, 1, 1, t, matrix(out, 1))
	scatter(x, incX, out)
	return true
}

func ger[T asm.Float](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	if !holds(m, 1, x, incX) || !holds(n, 1, y, incY) || !holds(m, n, a, lda) {
		return false
	}
	arena := scratch.Get()
	defer arena.Free()
	y = gather(arena, n, y, incY)
	if n >= least.Width && !isShared[T](m, n) {
		// On one core, long rows are quicker one at a time than as tiles.
		for i := range m {
			vector.Run(vector.Axpy, alpha*x[i*incX], y, a[i*lda:][:n])
		}
		return true
	}
	_ = gemm.Product[T]{
		M: m, N: n, K: 1, Alpha: alpha, Beta: 1, A: rowOf(x, incX).T(), B: run(y), C: matrix(a, lda),
	}.Run(context.Background())
	return true
}

func syr[T asm.Float](ul blas.Uplo, n int, alpha T, x []T, incX int, a []T, lda int) bool {
	return syrk(ul, blas.NoTrans, n, 1, alpha, x, incX, 1, a, lda)
}

// syr2 passes over a once, as the product of the columns x, y and the rows y, x.
func syr2[T asm.Float](ul blas.Uplo, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	if !isHalf(ul) || !holds(n, 1, x, incX) || !holds(n, 1, y, incY) || !holds(n, n, a, lda) {
		return false
	}
	arena := scratch.Get()
	defer arena.Free()
	xyx := dense.Operand[T]{Strided: scratch.Matrix[T](arena, 3, n)}
	for i := range n {
		*xyx.At(0, i), *xyx.At(1, i), *xyx.At(2, i) = x[i*incX], y[i*incY], x[i*incX]
	}
	_ = gemm.Product[T]{
		M: n, N: n, K: 2, Alpha: alpha, Beta: 1, A: xyx.T(), B: xyx.From(1, 0), C: matrix(a, lda), Half: half(ul),
	}.Run(context.Background())
	return true
}

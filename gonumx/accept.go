package gonumx

import (
	"math/bits"

	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
)

// Each routine of the three levels reports whether it took the call. It takes
// only valid ones with work to do, and leaves the rest untouched for gonum,
// whose panics and quick returns therefore need no copy here.

// thresholds are the work, as the product of a call's sizes, below which gonum's plain loops win.
type thresholds struct{ scale, norm, search, matrixVector, triangleVector, product, triangle int }

var least = thresholds{scale: 64, norm: 8, search: 64, matrixVector: 1024, triangleVector: 4096, product: 256, triangle: 512}

// pays reports whether a call of these sizes is worth taking. Without vector
// instructions none is: gonum has assembly for CPUs that simdkern has none for.
func pays(threshold, m, n, k int) bool {
	return float64(m)*float64(n)*float64(k) >= float64(threshold) && min(m, n, k) > 0 && cpu.Active != cpu.PureGo
}

// holds reports whether a holds a matrix whose sizes are positive. A vector is one column.
func holds[T asm.Float](rows, cols int, a []T, stride int) bool {
	high, low := bits.Mul(uint(rows-1), uint(stride))
	return stride >= cols && len(a) >= cols && high == 0 && low <= uint(len(a)-cols)
}

func matrix[T asm.Float](a []T, stride int) asm.Strided[T] {
	return asm.Strided[T]{Data: a, Stride: stride}
}

// operand returns op(a), and whether that is a valid rows×cols matrix.
func operand[T asm.Float](t blas.Transpose, rows, cols int, a []T, stride int) (gemm.Operand[T], bool) {
	transposed := t == blas.Trans || t == blas.ConjTrans
	if transposed {
		rows, cols = cols, rows
	}
	return gemm.Operand[T]{Strided: matrix(a, stride), Transposed: transposed}, (transposed || t == blas.NoTrans) && holds(rows, cols, a, stride)
}

// triangular returns op(a), and whether that is a valid n×n triangle.
func triangular[T asm.Float](ul blas.Uplo, t blas.Transpose, d blas.Diag, n int, a []T, stride int) (linalg.Triangular[T], bool) {
	op, ok := operand(t, n, n, a, stride)
	return linalg.Triangular[T]{Operand: op, Half: half(ul), Unit: d == blas.Unit}, ok && isHalf(ul) && (d == blas.Unit || d == blas.NonUnit)
}

func isHalf(ul blas.Uplo) bool { return ul == blas.Upper || ul == blas.Lower }

func half(ul blas.Uplo) gemm.Half {
	if ul == blas.Upper {
		return gemm.Upper
	}
	return gemm.Lower
}

// beside returns the order of a square matrix on that side of an m×n one, or 0 for no valid side.
func beside(s blas.Side, m, n int) (side linalg.Side, order int) {
	switch s {
	case blas.Left:
		return linalg.Left, m
	case blas.Right:
		return linalg.Right, n
	}
	return side, 0
}

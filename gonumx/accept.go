package gonumx

import (
	"math/bits"

	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
)

// Each routine of the three levels, given positive sizes and an alpha other than
// zero, reports whether it took the call. It takes only valid ones, and leaves the
// rest untouched for gonum, whose panics and quick returns therefore need no copy here.

// holds reports whether a holds a matrix whose sizes are positive. A vector is one column.
func holds[T asm.Float](rows, cols int, a []T, stride int) bool {
	high, low := bits.Mul(uint(rows-1), uint(stride))
	return stride >= cols && len(a) >= cols && high == 0 && low <= uint(len(a)-cols)
}

func matrix[T asm.Float](a []T, stride int) asm.Strided[T] {
	return asm.Strided[T]{Data: a, Stride: stride}
}

// holdsOperand reports whether op(a) is a valid rows×cols matrix.
func holdsOperand[T asm.Float](t blas.Transpose, rows, cols int, a []T, stride int) bool {
	if t != blas.NoTrans {
		rows, cols = cols, rows
	}
	return (t == blas.NoTrans || transposes(t)) && holds(rows, cols, a, stride)
}

// operand returns op(a), and whether that is a valid rows×cols matrix.
func operand[T asm.Float](t blas.Transpose, rows, cols int, a []T, stride int) (dense.Operand[T], bool) {
	return dense.Operand[T]{Strided: matrix(a, stride), Transposed: transposes(t)}, holdsOperand(t, rows, cols, a, stride)
}

// triangular returns op(a), and whether that is a valid n×n triangle.
func triangular[T asm.Float](ul blas.Uplo, t blas.Transpose, d blas.Diag, n int, a []T, stride int) (linalg.Triangular[T], bool) {
	op, ok := operand(t, n, n, a, stride)
	return linalg.Triangular[T]{Operand: op, Half: half(ul), Unit: d == blas.Unit}, ok && isHalf(ul) && (d == blas.Unit || d == blas.NonUnit)
}

func transposes(t blas.Transpose) bool { return t == blas.Trans || t == blas.ConjTrans }

func isHalf(ul blas.Uplo) bool { return ul == blas.Upper || ul == blas.Lower }

func half(ul blas.Uplo) gemm.Half {
	if ul == blas.Upper {
		return gemm.Upper
	}
	return gemm.Lower
}

func isSide(s blas.Side) bool { return s == blas.Left || s == blas.Right }

// beside returns the order of a square matrix on that side of an m×n one, and the latter's other size.
func beside(s blas.Side, m, n int) (order, lines int) {
	if s == blas.Right {
		return n, m
	}
	return m, n
}

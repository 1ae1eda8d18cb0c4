package f64

import (
	"cmp"
	"context"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
)

// Gemm sets the m×n matrix c to alpha·A·B + beta·c, as gonum's Dgemm does. A is
// m×k: it is a, or the transpose of a if transA is set. B is k×n, likewise. The
// matrices are row-major, and lda, ldb and ldc are their strides.
//
// c may not overlap a or b. If beta is 0, c is not read; if alpha is 0, a and b are not.
func Gemm(transA, transB bool, m, n, k int, alpha float64, a []float64, lda int,
	b []float64, ldb int, beta float64, c []float64, ldc int) {
	multiply("f64.Gemm", alpha, newOperand("a", transA, m, k, a, lda), newOperand("b", transB, k, n, b, ldb),
		beta, newOperand("c", false, m, n, c, ldc))
}

// Gemv sets y to alpha·A·x + beta·y, as gonum's Dgemv does. a is a row-major m×n
// matrix with stride lda, and A is a, or its transpose if trans is set. Elements
// of x and y beyond those that A needs are left alone.
//
// y may not overlap a or x. If beta is 0, y is not read; if alpha is 0, a and x are not.
func Gemv(trans bool, m, n int, alpha float64, a []float64, lda int, x []float64, beta float64, y []float64) {
	if trans {
		m, n = n, m
	}
	multiply("f64.Gemv", alpha, newOperand("a", trans, m, n, a, lda), newOperand("x", false, n, 1, x, 1),
		beta, newOperand("y", false, m, 1, y, 1))
}

// An operand is a matrix as it is stored.
type operand struct {
	dense.Matrix[float64]
	name       string
	transposed bool
}

// newOperand takes the shape that the matrix has in the product.
func newOperand(name string, transposed bool, rows, cols int, data []float64, stride int) operand {
	if transposed {
		rows, cols = cols, rows
	}
	return operand{dense.Matrix[float64]{Rows: rows, Cols: cols, Data: data, Stride: stride}, name, transposed}
}

func (o operand) factor() dense.Operand[float64] {
	return dense.Operand[float64]{Strided: o.Strided(), Transposed: o.transposed}
}

func multiply(function string, alpha float64, a, b operand, beta float64, c operand) {
	check.Must(function, cmp.Or(a.Valid(a.name), b.Valid(b.name), c.Valid(c.name)))
	out := c.Region()
	check.Must(function, cmp.Or(check.Apart(c.name, out, a.name, a.Region()), check.Apart(c.name, out, b.name, b.Region())))
	k := a.Cols
	if a.transposed {
		k = a.Rows
	}
	product := gemm.Product[float64]{M: c.Rows, N: c.Cols, K: k, Alpha: alpha, Beta: beta, A: a.factor(), B: b.factor(), C: c.Strided()}
	check.Must(function, product.Run(context.Background()))
}

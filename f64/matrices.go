package f64

import (
	"cmp"
	"context"

	"github.com/simdkern/simdkern/asm"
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
	var p gemm.Product[float64]
	p.M, p.N, p.K, p.Alpha, p.Beta = m, n, k, alpha, beta
	p.A.Data, p.A.Stride, p.A.Transposed = a, lda, transA
	p.B.Data, p.B.Stride, p.B.Transposed = b, ldb, transB
	p.C.Data, p.C.Stride = c, ldc
	multiply(&p, "f64.Gemm", "b", "c")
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
	var p gemm.Product[float64]
	p.M, p.N, p.K, p.Alpha, p.Beta = m, 1, n, alpha, beta
	p.A.Data, p.A.Stride, p.A.Transposed = a, lda, trans
	p.B.Data, p.B.Stride, p.C.Data, p.C.Stride = x, 1, y, 1
	multiply(&p, "f64.Gemv", "x", "y")
}

// multiply validates a product and computes it. Its callers fill p in place, since copies would cost a small one more than its arithmetic.
func multiply(p *gemm.Product[float64], function, bName, cName string) {
	a := memoryOf(function, "a", p.A.Strided, p.M, p.K, p.A.Transposed)
	b := memoryOf(function, bName, p.B.Strided, p.K, p.N, p.B.Transposed)
	if c := memoryOf(function, cName, p.C, p.M, p.N, false); c.Overlaps(a) || c.Overlaps(b) {
		check.Must(function, cmp.Or(check.Apart(cName, c, "a", a), check.Apart(cName, c, bName, b)))
	}
	check.Must(function, p.Consume(context.Background()))
}

// memoryOf panics unless a matrix holds the shape that it has in the product.
func memoryOf(function, name string, stored asm.Strided[float64], rows, cols int, transposed bool) check.Region {
	if transposed {
		rows, cols = cols, rows
	}
	var m dense.Matrix[float64]
	m.Rows, m.Cols, m.Data, m.Stride = rows, cols, stored.Data, stored.Stride
	check.Must(function, m.Valid(name))
	return m.Region()
}

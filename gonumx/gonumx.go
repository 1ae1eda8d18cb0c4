// Package gonumx runs gonum on simdkern. After [Use], gonum's mat, stat and
// LAPACK packages are faster with no other change, and are spared the mistakes
// in gonum's own BLAS. The package also converts between the two libraries'
// matrices without copying.
package gonumx

import (
	"fmt"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/kern"
)

// BLAS is gonum's implementation, with the routines that take the most time
// replaced. The zero value is a [blas.Float64] and a [blas.Float32].
//
// Gonum still gets the calls that are small, have a negative increment or are
// invalid, so the panics are its own. It gets none that it is known to compute
// wrongly, on any architecture. On the rest, results agree with gonum's but for
// rounding, and for a zero that meets a NaN or an infinity: gonum skips some of
// those products, and here they give NaN.
type BLAS struct {
	mended
	// This makes BLAS the shape of a pointer, whose methods an interface calls
	// directly. Any other shape costs a wrapper, which small calls would feel.
	_ *byte
}

// Use installs [BLAS] in blas64 and blas32, and [LAPACK] in lapack64. Call it
// before other goroutines use gonum.
func Use() {
	blas64.Use(BLAS{})
	blas32.Use(BLAS{})
	lapack64.Use(LAPACK{})
}

// From returns a matrix that shares m's data.
func From(m *mat.Dense) kern.Matrix[float64] { return kern.Matrix[float64](m.RawMatrix()) }

// Dense returns a gonum matrix that shares m's data. Gonum has no shape for a
// matrix without entries, so that gives an empty Dense.
func Dense(m kern.Matrix[float64]) *mat.Dense {
	var dense mat.Dense
	if m = trimmed("gonumx.Dense", m); m.Data != nil {
		dense.SetRawMatrix(blas64.General(m))
	}
	return &dense
}

// Sym is [Dense] for a square matrix, of which gonum uses the upper triangle.
func Sym(m kern.Matrix[float64]) *mat.SymDense {
	if m.Rows != m.Cols {
		panic(fmt.Errorf("gonumx.Sym: the matrix is %d×%d, not square", m.Rows, m.Cols))
	}
	var sym mat.SymDense
	if m = trimmed("gonumx.Sym", m); m.Data != nil {
		sym.SetRawSymmetric(blas64.Symmetric{N: m.Rows, Data: m.Data, Stride: m.Stride, Uplo: blas.Upper})
	}
	return &sym
}

// From32 returns a matrix that shares m's data.
func From32(m blas32.General) kern.Matrix[float32] {
	return kern.Matrix[float32]{Rows: m.Rows, Cols: m.Cols, Data: m.Data, Stride: m.Stride}
}

// General32 returns a gonum matrix that shares m's data.
func General32(m kern.Matrix[float32]) blas32.General {
	m = trimmed("gonumx.General32", m)
	return blas32.General{Rows: m.Rows, Cols: m.Cols, Data: m.Data, Stride: max(m.Stride, m.Cols, 1)}
}

// trimmed checks m and ends its data with its last entry, since gonum takes
// the whole slice to be the matrix's own.
func trimmed[T kern.Float](function string, m kern.Matrix[T]) kern.Matrix[T] {
	check.Must(function, dense.Matrix[T](m).Valid("the matrix"))
	if m.Rows == 0 || m.Cols == 0 {
		m.Data = nil
		return m
	}
	end := (m.Rows-1)*m.Stride + m.Cols
	m.Data = m.Data[:end:end]
	return m
}

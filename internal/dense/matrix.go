// Package dense is the matrix view and its index arithmetic.
package dense

import (
	"fmt"
	"math/bits"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
)

// A Matrix is a row-major view, laid out like kern.Matrix.
type Matrix[T asm.Float] struct {
	Rows, Cols int
	Data       []T
	Stride     int
}

// Strided drops the shape.
func (m Matrix[T]) Strided() asm.Strided[T] { return asm.Strided[T]{Data: m.Data, Stride: m.Stride} }

// Valid returns an error, which starts with name, unless Data holds the matrix.
// An empty matrix needs no data and may have any stride that is not negative.
func (m Matrix[T]) Valid(name string) error {
	switch {
	case m.Rows < 0 || m.Cols < 0 || m.Stride < 0:
		return fmt.Errorf("%s is %d×%d with stride %d: sizes cannot be negative", name, m.Rows, m.Cols, m.Stride)
	case m.Rows == 0 || m.Cols == 0:
		return nil
	case m.Stride < m.Cols:
		return fmt.Errorf("%s is %d×%d but its stride is only %d", name, m.Rows, m.Cols, m.Stride)
	}
	if high, low := bits.Mul(uint(m.Rows-1), uint(m.Stride)); high != 0 || len(m.Data) < m.Cols || low > uint(len(m.Data)-m.Cols) {
		return fmt.Errorf("%s is %d×%d with stride %d but has only %d elements", name, m.Rows, m.Cols, m.Stride, len(m.Data))
	}
	return nil
}

// Shaped is Valid for a matrix that must be rows×cols.
func (m Matrix[T]) Shaped(name string, rows, cols int) error {
	if m.Rows != rows || m.Cols != cols {
		return fmt.Errorf("%s is %d×%d, want %d×%d", name, m.Rows, m.Cols, rows, cols)
	}
	return m.Valid(name)
}

// Region returns the memory of a valid matrix.
func (m Matrix[T]) Region() check.Region {
	if m.Rows == 0 || m.Cols == 0 {
		return check.Region{}
	}
	if m.Rows == 1 || m.Stride == m.Cols {
		return check.Span(m.Data[:m.Rows*m.Cols])
	}
	return check.Span(m.Data[:m.Cols]).Repeated(m.Rows, m.Stride*asm.SizeOf[T]())
}

// Flatten makes one row of an m×n shape that has no gaps in either matrix, so that short rows fill the registers.
func Flatten[T asm.Float](a, b asm.Strided[T], m, n int) (rows, cols int) {
	if a.Stride == n && b.Stride == n {
		return 1, m * n
	}
	return m, n
}

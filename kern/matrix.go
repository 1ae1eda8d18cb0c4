package kern

import (
	"fmt"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Float is either precision.
type Float interface{ float32 | float64 }

// A Matrix is a row-major view: entry (i, j) is Data[i*Stride+j]. As [Points],
// each row is a point. Matrix[float64] converts to and from gonum's blas64.General.
type Matrix[T Float] struct {
	Rows, Cols int
	Data       []T
	Stride     int
}

// New returns a matrix of zeros.
func New[T Float](rows, cols int) Matrix[T] {
	return allocate("kern.New", rows, cols, scratch.Result[T])
}

// allocate returns a matrix in the given kind of memory, on behalf of a public function.
func allocate[T Float](function string, rows, cols int, memory func(n int) []T) Matrix[T] {
	check.Must(function, check.Allocation(rows, cols, asm.SizeOf[T]()))
	return Matrix[T]{rows, cols, memory(rows * cols), cols}
}

// View returns the matrix whose rows lie one after another at the start of data. It does not copy.
func View[T Float](rows, cols int, data []T) Matrix[T] {
	m := Matrix[T]{rows, cols, data, cols}
	check.Must("kern.View", m.checked().Valid("the matrix"))
	return m
}

// FromRows copies rows of equal length into a new matrix.
func FromRows[T Float](rows [][]T) Matrix[T] {
	if len(rows) == 0 {
		return Matrix[T]{}
	}
	cols := len(rows[0])
	if i := slices.IndexFunc(rows, func(row []T) bool { return len(row) != cols }); i >= 0 {
		panic(fmt.Errorf("kern.FromRows: row %d has length %d, but row 0 has %d", i, len(rows[i]), cols))
	}
	m := allocate("kern.FromRows", len(rows), cols, scratch.Unwritten[T])
	for i, row := range rows {
		scratch.Copy(m.Row(i), row)
	}
	return m
}

func (m Matrix[T]) checked() dense.Matrix[T] { return dense.Matrix[T](m) }

func (m Matrix[T]) strided() asm.Strided[T] { return asm.Strided[T]{Data: m.Data, Stride: m.Stride} }

// Dims returns the numbers of rows and columns.
func (m Matrix[T]) Dims() (n, p int) { return m.Rows, m.Cols }

// An indexError is a type so that the methods that panic with it can be inlined.
type indexError struct {
	method                     string
	i, j, rows, cols, elements int
}

func (e indexError) Error() string {
	return fmt.Sprintf("kern.Matrix.%s: (%d, %d) is outside a %d×%d matrix with %d elements", e.method, e.i, e.j, e.rows, e.cols, e.elements)
}

// At returns entry (i, j).
func (m Matrix[T]) At(i, j int) T {
	at := i*m.Stride + j
	if uint(i) >= uint(m.Rows) || uint(j) >= uint(m.Cols) || uint(at) >= uint(len(m.Data)) {
		panic(indexError{"At", i, j, m.Rows, m.Cols, len(m.Data)})
	}
	return m.Data[at]
}

// Set assigns entry (i, j).
func (m Matrix[T]) Set(i, j int, v T) {
	at := i*m.Stride + j
	if uint(i) >= uint(m.Rows) || uint(j) >= uint(m.Cols) || uint(at) >= uint(len(m.Data)) {
		panic(indexError{"Set", i, j, m.Rows, m.Cols, len(m.Data)})
	}
	m.Data[at] = v
}

// Row returns row i. It does not copy.
func (m Matrix[T]) Row(i int) []T {
	end := i*m.Stride + m.Cols
	if uint(i) >= uint(m.Rows) || m.Cols != 0 && uint(end) > uint(len(m.Data)) {
		panic(indexError{"Row", i, 0, m.Rows, m.Cols, len(m.Data)})
	}
	if m.Cols == 0 {
		return nil
	}
	return m.Data[end-m.Cols : end : end]
}

// Slice returns the view of rows [i0, i1) and columns [j0, j1), in the order of gonum's Dense.Slice.
func (m Matrix[T]) Slice(i0, i1, j0, j1 int) Matrix[T] {
	check.Must("kern.Matrix.Slice", m.checked().Valid("the matrix"))
	if i0 < 0 || i1 < i0 || i1 > m.Rows || j0 < 0 || j1 < j0 || j1 > m.Cols {
		panic(fmt.Errorf("kern.Matrix.Slice: rows [%d, %d) and columns [%d, %d) are not within a %d×%d matrix", i0, i1, j0, j1, m.Rows, m.Cols))
	}
	view := Matrix[T]{i1 - i0, j1 - j0, nil, m.Stride}
	if i0 < i1 && j0 < j1 {
		end := (i1-1)*m.Stride + j1
		view.Data = m.Data[i0*m.Stride+j0 : end : end]
	}
	return view
}

// Clone returns a copy whose stride is its width.
func (m Matrix[T]) Clone() Matrix[T] {
	check.Must("kern.Matrix.Clone", m.checked().Valid("the matrix"))
	clone := allocate("kern.Matrix.Clone", m.Rows, m.Cols, scratch.Unwritten[T])
	if m.Cols > 0 {
		for i := range m.Rows {
			scratch.Copy(clone.Row(i), m.Row(i))
		}
	}
	return clone
}

package gemm

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A Half names a triangle of a square matrix, diagonal included.
type Half int

// The halves.
const (
	Lower Half = iota - 1
	Whole
	Upper
)

// T returns the same entries' half of the transpose.
func (h Half) T() Half { return -h }

// Span returns the columns, of n, that the half covers in the row whose diagonal is at column i.
func (h Half) Span(i, n int) (first, end int) {
	switch h {
	case Upper:
		return max(0, min(i, n)), n
	case Lower:
		return 0, max(0, min(i+1, n))
	}
	return 0, n
}

// CopyHalf copies a half of an m×n matrix whose first row meets the diagonal at the given column.
func CopyHalf[T asm.Float](dst, src asm.Strided[T], m, n int, h Half, diagonal int) {
	for i := range m {
		first, end := h.Span(diagonal+i, n)
		copy(dst.Row(i, end)[first:], src.Row(i, end)[first:])
	}
}

// columns returns those of C that belong to the product in row i.
func (p *Product[T]) columns(i int) (first, end int) { return p.Half.Span(p.diagonal+i, p.N) }

// add adds the entries of a partial result that belong to the product.
func (p *Product[T]) add(to, partial asm.Strided[T]) {
	if p.Half == Whole {
		asm.Add(to, to, partial, p.M, p.N, false)
		return
	}
	for i := range p.M {
		first, end := p.columns(i)
		asm.Axpy(1, partial.Row(i, end)[first:], to.Row(i, end)[first:])
	}
}

// halfStrip adds a chunk to rows that may cross the diagonal. The panels that do
// are computed on a copy, with the same arithmetic as the rest.
func (p *Product[T]) halfStrip(row, rows int, a dense.Operand[T], b dense.Panels[T], next *forecast[T], arena *scratch.Arena) {
	defer arena.Release(arena.Mark())
	shape := asm.ShapeOf[T]()
	height := 2 * shape.Rows
	spare := scratch.Matrix[T](arena, min(height, rows), min(2*shape.Panel+height, p.N))
	if p.Beta != 0 {
		clear(spare.Data) // what it held might be slow to compute with
	}
	for top := 0; top < rows; top += height {
		m, a, c := min(height, rows-top), a.From(top, 0), p.C.From(row+top, 0)
		diagonal := p.diagonal + row + top
		first := min(max(diagonal, 0)/shape.Panel*shape.Panel, p.N)
		end := min(max(diagonal+m, 0), p.N)
		if p.Half == Upper {
			if end = min(dense.RoundUp(end, shape.Panel), p.N); end < p.N {
				p.tile(c.From(0, end), m, p.N-end, &a, b.Panel(end).Strided, b.Step, next)
			}
		} else if first > 0 {
			p.tile(c, m, first, &a, b.Strided, b.Step, next)
		}
		if n := end - first; n > 0 {
			if p.Beta != 0 {
				CopyHalf(spare, c.From(0, first), m, n, p.Half, diagonal-first)
			}
			p.tile(spare, m, n, &a, b.Panel(first).Strided, b.Step, next)
			CopyHalf(c.From(0, first), spare, m, n, p.Half, diagonal-first)
		}
	}
}

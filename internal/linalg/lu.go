package linalg

import (
	"context"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/internal/vector"
)

// LU replaces the m×n matrix a by its factors under partial pivoting: L, whose
// unit diagonal is not stored, and U. Step i swaps rows i and pivots[i], and there
// are min(m, n) steps. It reports whether U's diagonal is free of zeros.
func LU(ctx context.Context, a asm.Strided[float64], m, n int, pivots []int) (regular bool, err error) {
	steps := min(m, n)
	f, size := luBlocks{luColumns{ctx, Matrix{Strided: a}, m, pivots}, n}, tune.Active.LAPACK.LUBlock
	if err := InBlocks(ctx, f, steps, n, m, size); err != nil {
		return false, err
	}
	if last := (steps - 1) / size * size; steps == n { // The last block updated nothing.
		f.swap(dense.Span{Start: last, End: n}, dense.Upto(last))
	}
	for i := range steps {
		if *a.At(i, i) == 0 {
			return false, nil
		}
	}
	return true, nil
}

// luColumns factors the columns of a matrix of m rows.
type luColumns struct {
	ctx    context.Context
	a      Matrix
	m      int
	pivots []int
}

// Update leaves the swaps to its caller.
func (f luColumns) Update(block, cols dense.Span) error {
	l, u := f.a.From(block.Start, block.Start), f.a.From(block.Start, cols.Start)
	lower := Triangular[float64]{Operand: l, Half: upperOf(l).T(), Unit: true}
	if err := Solve(f.ctx, block.Len(), cols.Len(), lower, u); err != nil || block.End == f.m {
		return err
	}
	return Product(f.m-block.End, cols.Len(), block.Len(), -1, l.From(block.Len(), 0), u, 1, u.From(block.Len(), 0)).Run(f.ctx)
}

// luPanel is a copy of a block, stored by columns so that the search for a pivot runs along memory.
type luPanel struct {
	luColumns
	width int
}

// Factor takes one column at a time, and swaps the rows of the whole panel.
func (f luPanel) Factor(cols dense.Span) error {
	var factors [maxLeaf]float64
	for j := cols.Start; j < cols.End; j++ {
		column := f.a.Row(j, f.m)
		for l := cols.Start; l < j; l++ {
			factor, earlier := -column[l], f.a.Row(l, j)
			for i := l + 1; i < j; i++ {
				column[i] += factor * earlier[i]
			}
			factors[l-cols.Start] = factor
		}
		for at := j; at < f.m; at += vector.Chunk {
			asm.AddRows(column[at:min(at+vector.Chunk, f.m)], factors[:j-cols.Start], f.a.From(at, cols.Start).Strided)
		}
		pivot := j + IndexOfLargest(column[j:])
		f.pivots[j] = pivot
		for l := range f.width {
			line := f.a.Row(l, f.m)
			line[j], line[pivot] = line[pivot], line[j]
		}
		Divide(column[j+1:], column[j])
	}
	return pool.Poll(f.ctx)
}

// Divide divides x by d, unless that is zero.
func Divide(x []float64, d float64) {
	switch {
	case math.Abs(d) >= precision.Of[float64]().SmallestNormal:
		vector.Run(vector.Scale, 1/d, x, x)
	case d != 0: // The reciprocal might overflow.
		for i := range x {
			x[i] /= d
		}
	}
}

// luBlocks factors the whole matrix, which is stored by rows.
type luBlocks struct {
	luColumns
	n int
}

func (f luBlocks) Factor(block dense.Span) error {
	arena := scratch.Get()
	defer arena.Free()
	m, width, corner := f.m-block.Start, block.Len(), f.a.From(block.Start, block.Start)
	panel := luPanel{luColumns{f.ctx, Scratch(arena, m, width, true), m, f.pivots[block.Start:block.End]}, width}
	if err := Copy(f.ctx, panel.a, corner, m, width); err != nil {
		return err
	}
	if err := ByHalves(panel, dense.Upto(width), min(tune.Active.LAPACK.LeafLines, maxLeaf)); err != nil {
		return err
	}
	for i := range panel.pivots {
		panel.pivots[i] += block.Start
	}
	return Copy(f.ctx, corner, panel.a, m, width)
}

func (f luBlocks) Update(block, cols dense.Span) error {
	if f.swap(block, cols); cols.End == f.n {
		// The columns before the block take its swaps now that no update reads them.
		f.swap(block, dense.Upto(block.Start))
	}
	return f.luColumns.Update(block, cols)
}

// swap makes the swaps of some steps in some columns.
func (f luBlocks) swap(steps, cols dense.Span) {
	for at := cols.Start; at < cols.End; at += vector.Chunk {
		a, n := f.a.From(0, at), min(vector.Chunk, cols.End-at)
		for i := steps.Start; i < steps.End; i++ {
			if f.pivots[i] != i {
				asm.Swap(a.Row(i, n), a.Row(f.pivots[i], n))
			}
		}
	}
}

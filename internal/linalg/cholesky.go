package linalg

import (
	"context"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// choleskyBlock is how many rows are factored between updates of the remainder.
const choleskyBlock = 48

// PivotedCholesky factors the symmetric n×n matrix whose upper half is in a. It
// takes the largest diagonal entry that is left, the first of any that tie and
// never a NaN, for as long as one is above the tolerance, which is at least 0.
// It also stops once a negative entry is as large: a semidefinite matrix gets
// those from its errors alone, and a pivot of that size would magnify them.
//
// It fills order, of length n, so that A[order[i]][order[j]] = (UᵀU + R)[i][j].
// The rank×n upper trapezoid U replaces the first rows of a. The remainder R is
// zero outside its last n−rank rows and columns, which replace those of a; it is
// within the tolerance of zero, but for rounding, if A is positive semidefinite.
func PivotedCholesky[T asm.Float](ctx context.Context, a asm.Strided[T], n int, tolerance T, order []int) (rank int, err error) {
	arena := scratch.Get()
	defer arena.Free()
	c := cholesky[T]{a: a, n: n, diagonal: scratch.Take[T](arena, n), pivots: scratch.Take[int](arena, n)}
	for i := range n {
		order[i] = i
	}
	for top := 0; rank == top && top < n; top += choleskyBlock {
		for i := top; i < n; i++ {
			c.diagonal[i] = *a.At(i, i)
		}
		for ; rank < min(top+choleskyBlock, n); rank++ {
			pivot := c.largest(rank, tolerance)
			if pivot < 0 {
				break
			}
			c.pivots[rank], order[rank], order[pivot] = pivot, order[pivot], order[rank]
			c.swap(top, rank, pivot)
			c.factorRow(top, rank)
			if err := ctx.Err(); err != nil {
				return 0, err
			}
		}
		if rank < n {
			rows := dense.Operand[T]{Strided: a.From(top, rank), Transposed: true}
			if err := Syrk(ctx, gemm.Upper, n-rank, rank-top, -1, rows, 1, a.From(rank, rank)); err != nil {
				return 0, err
			}
		}
	}
	// Finished blocks take the later swaps now, along rows instead of down columns.
	for i := 0; i < rank && err == nil; i, err = i+1, ctx.Err() {
		row := a.Row(i, n)
		for j := dense.RoundUp(i+1, choleskyBlock); j < rank; j++ {
			row[j], row[c.pivots[j]] = row[c.pivots[j]], row[j]
		}
	}
	return rank, err
}

type cholesky[T asm.Float] struct {
	a        asm.Strided[T]
	n        int
	diagonal []T // of the remainder, which is otherwise a block out of date
	pivots   []int
}

// largest returns the next pivot, or −1.
func (c *cholesky[T]) largest(first int, bound T) int {
	pivot, least := -1, T(0)
	for i, d := range c.diagonal[first:] {
		if d > bound {
			pivot, bound = first+i, d
		} else if d < least {
			least = d
		}
	}
	if bound <= -least {
		return -1
	}
	return pivot
}

// swap exchanges rows and columns i ≤ j, in the rows from top on.
func (c *cholesky[T]) swap(top, i, j int) {
	if i == j {
		return
	}
	for l := top; l < i; l++ {
		row := c.a.Row(l, c.n)
		row[i], row[j] = row[j], row[i]
	}
	x, y := c.a.Row(i, c.n), c.a.Row(j, c.n)
	x[i], y[j], c.diagonal[i], c.diagonal[j] = y[j], x[i], c.diagonal[j], c.diagonal[i]
	for l := i + 1; l < j; l++ {
		entry := c.a.At(l, j)
		x[l], *entry = *entry, x[l]
	}
	asm.Swap(x[j+1:], y[j+1:])
}

// factorRow turns row i into U's, given the block's earlier rows from top on.
func (c *cholesky[T]) factorRow(top, i int) {
	*c.a.At(i, i) = T(math.Sqrt(float64(c.diagonal[i])))
	n := c.n - i - 1
	if n == 0 {
		return
	}
	row := c.a.From(i, i+1)
	if i > top {
		asm.TileProduct(&asm.Tile[T]{
			C: row, M: 1, N: n, K: i - top, A: c.a.From(top, i), AStep: c.a.Stride,
			B: c.a.From(top, i+1), BPanel: asm.ShapeOf[T]().Panel, Alpha: -1, Beta: 1,
		})
	}
	asm.Triangle(row, 1, n, c.a.From(i, i), 1, true, false, true)
	diagonal := c.diagonal[i+1:]
	for j, u := range row.Data[:len(diagonal)] {
		diagonal[j] -= u * u
	}
}

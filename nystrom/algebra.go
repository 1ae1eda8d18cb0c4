package nystrom

import (
	"context"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/kern"
)

// signed returns m·S, where S is diagonal, with so many −1s and then +1s.
func signed[T kern.Float](m kern.Matrix[T], negative int) kern.Matrix[T] {
	m = m.Clone()
	for i := range m.Rows {
		row := m.Row(i)
		for j, v := range row[:negative] {
			row[j] = -v
		}
	}
	return m
}

// signedGram describes m·S·mᵀ. A change of sign is exact, so it is exactly symmetric.
func signedGram[T kern.Float](m kern.Matrix[T], negative int) kern.Pairs[T] {
	if negative == 0 {
		return kern.Gram(kern.Linear(), m)
	}
	return kern.Pairwise(kern.Linear(), signed(m, negative), m)
}

// triangle returns the leading upper triangle of u.
func triangle[T kern.Float](u kern.Matrix[T]) linalg.Triangular[T] {
	return linalg.Triangular[T]{Operand: dense.Operand[T]{Strided: strided(u)}, Half: gemm.Upper}
}

// solve divides b by a triangle.
func solve[T kern.Float](ctx context.Context, side linalg.Side, u linalg.Triangular[T], b kern.Matrix[T]) error {
	return linalg.Trsm(ctx, side, b.Rows, b.Cols, 1, u, strided(b))
}

// solveBoth sets b to (UᵀU)⁻¹·b, where U is the leading upper triangle of u.
func solveBoth[T kern.Float](ctx context.Context, u, b kern.Matrix[T]) error {
	lower := triangle(u)
	lower.Transposed = true
	if err := solve(ctx, linalg.Left, lower, b); err != nil {
		return err
	}
	return solve(ctx, linalg.Left, triangle(u), b)
}

// addProduct adds alpha·a·bᵀ to dst.
func addProduct[T kern.Float](ctx context.Context, dst kern.Matrix[T], alpha T, a, b kern.Matrix[T]) error {
	return gemm.Product[T]{
		M: dst.Rows, N: dst.Cols, K: a.Cols, Alpha: alpha, Beta: 1,
		A: dense.Operand[T]{Strided: strided(a)}, B: dense.Operand[T]{Strided: strided(b), Transposed: true}, C: strided(dst),
	}.Run(ctx)
}

// eachRow calls do with the rows of m in order, until ctx ends.
func eachRow[T kern.Float](ctx context.Context, m kern.Matrix[T], do func(i int, row []T)) error {
	for i := range m.Rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		do(i, m.Row(i))
	}
	return nil
}

// Package linalg holds the symmetric and triangular operations and the
// factorizations into triangles, blocked so that package gemm does nearly all
// the work. They are threaded, give the same bits at any number of workers, and
// validate nothing. Only a context can make one return an error, and its output
// is then unspecified. The same holds for the packages below this one.
//
// Of a symmetric or triangular matrix, the other half is neither read nor written.
package linalg

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Syrk sets a half of the n×n matrix c to alpha·a·aᵀ + beta·c, where a is n×k.
func Syrk[T asm.Float](ctx context.Context, half gemm.Half, n, k int, alpha T, a dense.Operand[T], beta T, c asm.Strided[T]) error {
	return gemm.Product[T]{M: n, N: n, K: k, Alpha: alpha, Beta: beta, A: a, B: a.T(), C: c, Half: half}.Run(ctx)
}

// Syr2k is Syrk with a·bᵀ + b·aᵀ.
func Syr2k[T asm.Float](ctx context.Context, half gemm.Half, n, k int, alpha T, a, b dense.Operand[T], beta T, c asm.Strided[T]) error {
	p := gemm.Product[T]{M: n, N: n, K: k, Alpha: alpha, Beta: beta, A: a, B: b.T(), C: c, Half: half}
	if err := p.Run(ctx); err != nil {
		return err
	}
	p.A, p.B, p.Beta = b, a.T(), 1
	return p.Run(ctx)
}

// Symm sets the m×n matrix c to alpha·a·b + beta·c, or from the right to
// alpha·b·a + beta·c, where a holds a half of a symmetric matrix.
func Symm[T asm.Float](ctx context.Context, side Side, half gemm.Half, m, n int, alpha T, a, b asm.Strided[T], beta T, c asm.Strided[T]) error {
	order, lines, x := fromLeft(side, m, n, b)
	s := symmetric[T]{
		upper: dense.Operand[T]{Strided: a, Transposed: half == gemm.Lower}, alpha: alpha, beta: beta,
		b: x, c: dense.Operand[T]{Strided: c, Transposed: x.Transposed}, lines: lines,
	}
	if lines == 0 || order == 0 {
		return nil
	}
	return s.run(ctx, 0, order)
}

type symmetric[T asm.Float] struct {
	upper, b, c dense.Operand[T]
	alpha, beta T
	lines       int
}

// run multiplies by the n×n block of the diagonal that starts at a row.
func (s *symmetric[T]) run(ctx context.Context, row, n int) error {
	if isLeaf(n, s.lines) {
		arena := scratch.Get()
		defer arena.Free()
		whole := dense.Operand[T]{Strided: scratch.Matrix[T](arena, n, n)}
		stored, half, own := s.upper.From(row, row).Strided, gemm.Upper, scratch.Matrix[T](arena, n, n)
		if s.upper.Transposed {
			half = gemm.Lower
		}
		// A transposition reads a whole square, so it gets a copy of the half.
		gemm.CopyHalf(own, stored, n, n, half, 0)
		asm.Transpose(whole.Strided, own, n, n)
		gemm.CopyHalf(whole.Strided, stored, n, n, half, 0)
		return Product(n, s.lines, n, s.alpha, whole, s.b.From(row, 0), s.beta, s.c.From(row, 0)).Run(ctx)
	}
	top := firstHalf[T](n)
	middle, bottom := row+top, n-top
	between := s.upper.From(row, middle)
	err := s.run(ctx, row, top)
	if err == nil {
		err = s.run(ctx, middle, bottom)
	}
	if err == nil {
		err = Product(top, s.lines, bottom, s.alpha, between, s.b.From(middle, 0), 1, s.c.From(row, 0)).Run(ctx)
	}
	if err == nil {
		err = Product(bottom, s.lines, top, s.alpha, between.T(), s.b.From(row, 0), 1, s.c.From(middle, 0)).Run(ctx)
	}
	return err
}

package householder

import (
	"context"
	"math"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A Sequence is the orthogonal matrix P = H₀·H₁·…, of order Length. The vector of
// Hᵢ has its 1 at place i, and the rest of it is in row i of V, beyond the diagonal.
type Sequence struct {
	V      linalg.Matrix
	Tau    []float64
	Length int
}

// Apply multiplies so many rows of c by P, or by its transpose.
func (p Sequence) Apply(ctx context.Context, c linalg.Matrix, rows int, transposed bool) error {
	return p.eachBlock(ctx, rows, transposed, func(b block, first int) error {
		return b.apply(ctx, c.From(0, first), rows, transposed)
	})
}

// Expand replaces so many rows of V, at least one for each reflection, by those of Pᵀ.
func (p Sequence) Expand(ctx context.Context, rows int) error {
	SetIdentity(p.V, dense.Span{Start: len(p.Tau), End: rows}, p.Length)
	return p.eachBlock(ctx, rows, true, func(b block, first int) error {
		// The rows above these would be untouched, and so need not be set yet.
		SetIdentity(p.V, dense.Upto(b.size).Shift(first), p.Length)
		return b.apply(ctx, p.V.From(first, first), rows-first, true)
	})
}

// SetIdentity sets some rows of a to those of the identity of an order.
func SetIdentity(a linalg.Matrix, rows dense.Span, order int) {
	linalg.Clear(a, rows, dense.Upto(order))
	for i := rows.Start; i < rows.End; i++ {
		*linalg.Entry(a, i, i) = 1
	}
}

// eachBlock calls do with each block and the number of its first reflection.
func (p Sequence) eachBlock(ctx context.Context, rows int, backwards bool, do func(b block, first int) error) error {
	arena := scratch.Get()
	defer arena.Free()
	// Forming a block costs more the larger it is, and passing over the rows costs less.
	size := dense.EvenSize(len(p.Tau), min(tune.Active.LAPACK.ReflectionBlock, 2*int(math.Sqrt(float64(rows)))), 1)
	for i, blocks := 0, dense.CeilDiv(len(p.Tau), size); i < blocks; i++ {
		first := i * size
		if backwards {
			first = (blocks - 1 - i) * size
		}
		arena.Release(0)
		b := newBlock(arena, min(size, len(p.Tau)-first), p.Length-first)
		if err := b.load(ctx, p.V.From(first, first), p.Tau[first:]); err != nil {
			return err
		}
		if err := do(b, first); err != nil {
			return err
		}
	}
	return nil
}

// load fills the block from stored reflections.
func (b block) load(ctx context.Context, v linalg.Matrix, tau []float64) error {
	if err := linalg.Copy(ctx, b.v, v, b.size, b.length); err != nil {
		return err
	}
	for i := range b.size {
		b.complete(i, tau[i])
	}
	err := linalg.Syrk(ctx, gemm.Upper, b.size, b.length, 1, b.v, 0, b.s.Strided)
	for i := range b.size {
		*b.s.At(i, i) = b.complete(i, tau[i])
	}
	return err
}

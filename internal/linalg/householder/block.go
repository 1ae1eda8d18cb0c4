package householder

import (
	"context"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A block is some reflections whose product is I − Vᵀ·S⁻¹·V. The upper triangle S
// holds the products of their vectors, with 1/τ on the diagonal.
type block struct {
	v, s         linalg.Matrix
	size, length int // V's shape
}

func newBlock(arena *scratch.Arena, size, length int) block {
	return block{linalg.Scratch(arena, size, length, false), linalg.Scratch(arena, size, size, false), size, length}
}

// part returns the block of some of the reflections, without the zeros that their vectors start with.
func (b block) part(s dense.Span) block {
	return block{b.v.From(s.Start, s.Start), b.s.From(s.Start, s.Start), s.Len(), b.length - s.Start}
}

// complete writes out the zeros and the 1 that vector i starts with, and returns its entry of S.
// A reflection with τ = 0 is the identity, and gets a zero vector.
func (b block) complete(i int, tau float64) (diagonal float64) {
	v := b.v.Row(i, b.length)
	if tau == 0 {
		clear(v)
		return 1
	}
	clear(v[:i])
	v[i] = 1
	return 1 / tau
}

// apply multiplies so many rows of c by the block's product, or by its transpose.
func (b block) apply(ctx context.Context, c linalg.Matrix, rows int, transposed bool) error {
	arena := scratch.Get()
	defer arena.Free()
	w, s := linalg.Scratch(arena, rows, b.size, c.Transposed), linalg.Triangular[float64]{Operand: b.s, Half: gemm.Upper}
	if transposed {
		s = s.T()
	}
	if err := linalg.Product(rows, b.size, b.length, 1, c, b.v.T(), 0, w).Run(ctx); err != nil {
		return err
	}
	if err := linalg.Solve(ctx, b.size, rows, s.T(), w.T()); err != nil {
		return err
	}
	return linalg.Product(rows, b.length, b.size, -1, w, b.v, 1, c).Run(ctx)
}

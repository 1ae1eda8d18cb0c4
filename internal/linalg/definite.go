package linalg

import (
	"context"
	"errors"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

var errIndefinite = errors.New("the matrix is not positive definite")

// Cholesky replaces the upper half of the symmetric n×n matrix a by the U for
// which UᵀU is that matrix, and reports whether it is positive definite.
func Cholesky(ctx context.Context, a Matrix, n int) (ok bool, err error) {
	err = InBlocks(ctx, choleskyBlocks{choleskyRows{ctx, a, n}}, n, n, n, tune.Active.LAPACK.CholeskyBlock)
	if errors.Is(err, errIndefinite) {
		return false, nil
	}
	return err == nil, err
}

// choleskyRows factors the rows of a, as far as column n.
type choleskyRows struct {
	ctx context.Context
	a   Matrix
	n   int
}

func (c choleskyRows) Update(block, rows dense.Span) error {
	u := c.a.From(block.Start, rows.Start)
	err := Syrk(c.ctx, upperOf(c.a), rows.Len(), block.Len(), -1, u.T(), 1, c.a.From(rows.Start, rows.Start).Strided)
	if err != nil || rows.End == c.n {
		return err
	}
	return Product(rows.Len(), c.n-rows.End, block.Len(), -1, u.T(), u.From(0, rows.Len()), 1, c.a.From(rows.Start, rows.End)).Run(c.ctx)
}

// Factor takes one row at a time, of a matrix that is not transposed.
func (c choleskyRows) Factor(rows dense.Span) error {
	var factors [maxLeaf]float64
	for i := rows.Start; i < rows.End; i++ {
		row, above := c.a.Row(i, c.n)[i:], c.a.From(rows.Start, i)
		for l := range i - rows.Start {
			factors[l] = -*above.At(l, 0)
		}
		if asm.AddRows(row, factors[:i-rows.Start], above.Strided); !(row[0] > 0) {
			return errIndefinite
		}
		root := math.Sqrt(row[0])
		asm.Scale(1/root, row, row)
		row[0] = root
	}
	return nil
}

// maxLeaf bounds tune's LeafLines.
const maxLeaf = 32

// choleskyBlocks factors a square of the diagonal, and solves for the rest of its rows.
type choleskyBlocks struct{ choleskyRows }

func (c choleskyBlocks) Factor(block dense.Span) error {
	arena := scratch.Get()
	defer arena.Free()
	size, corner := block.Len(), c.a.From(block.Start, block.Start)
	square := Scratch(arena, size, size, false)
	copyUpper(square, corner, size)
	err := ByHalves(choleskyRows{c.ctx, square, size}, dense.Upto(size), min(tune.Active.LAPACK.LeafLines, maxLeaf))
	if copyUpper(corner, square, size); err != nil || block.End == c.n {
		return err
	}
	return Solve(c.ctx, size, c.n-block.End, Triangular[float64]{Operand: square.T(), Half: gemm.Upper}, corner.From(0, size))
}

// copyUpper copies the upper half of an n×n matrix.
func copyUpper(dst, src Matrix, n int) {
	if !dst.Transposed && !src.Transposed {
		gemm.CopyHalf(dst.Strided, src.Strided, n, n, gemm.Upper, 0)
		return
	}
	to, toStep := dst.Steps()
	from, fromStep := src.Steps()
	for i := range n {
		target, source := to.From(i, 0).Data, from.From(i, 0).Data
		for j := i; j < n; j++ {
			target[j*toStep] = source[j*fromStep]
		}
	}
}

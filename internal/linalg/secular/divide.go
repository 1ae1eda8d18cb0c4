package secular

import (
	"context"
	"math"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// Tridiagonal replaces the diagonal d of a symmetric matrix by its eigenvalues, in no
// order, and sets the rows of vectors to their eigenvectors. The off-diagonal is e.
func Tridiagonal(ctx context.Context, d, e []float64, vectors linalg.Matrix) error {
	n := len(d)
	if n == 1 {
		vectors.Data[0] = 1
		return nil
	}
	// What joins the halves is |joint|·w·wᵀ, where w is 1 on one side of the cut and the joint's sign on the other.
	split := n / 2
	joint := e[split-1]
	d[split-1] -= math.Abs(joint)
	d[split] -= math.Abs(joint)
	if err := halves(ctx, n, func() error {
		linalg.Clear(vectors, dense.Upto(split), dense.Span{Start: split, End: n})
		return Tridiagonal(ctx, d[:split], e, vectors)
	}, func() error {
		linalg.Clear(vectors, dense.Span{Start: split, End: n}, dense.Upto(split))
		return Tridiagonal(ctx, d[split:], e[split:], vectors.From(split, split))
	}); err != nil {
		return err
	}

	arena := scratch.Get()
	defer arena.Free()
	m := merge{ctx: ctx, arena: arena, values: d, split: split, bases: []basis{{Matrix: vectors, cols: n}}}
	m.join(math.Abs(joint), joint)
	return m.run(math.Abs(joint))
}

// Bidiagonal replaces the diagonal d of an upper bidiagonal matrix by its singular values, in
// no order, and sets the rows of left and right to their vectors. Left may have no data, and is
// then skipped. If the superdiagonal e is as long as d, the matrix has one more column than rows,
// and the last row of right is a null vector.
func Bidiagonal(ctx context.Context, d, e []float64, left, right linalg.Matrix) error {
	n, cols := len(d), len(e)+1
	if n == 0 {
		right.Data[0] = 1
		return nil
	}
	// The row before the split joins the halves, and the first has that row's column as an extra one.
	split := n/2 + 1
	bases := []basis{{Matrix: right, cols: cols}}
	if left.Data != nil {
		bases = append(bases, basis{Matrix: left, cols: n, left: true})
		linalg.Clear(left, dense.Upto(split), dense.Span{Start: split - 1, End: split})
		linalg.Clear(left, dense.Span{Start: split - 1, End: split}, dense.Upto(split))
		*left.At(split-1, split-1) = 1
	}
	if err := halves(ctx, n, func() error {
		for _, b := range bases {
			linalg.Clear(b.Matrix, dense.Upto(split), dense.Span{Start: split, End: b.cols})
		}
		return Bidiagonal(ctx, d[:split-1], e[:split-1], left, right)
	}, func() error {
		if split == cols {
			return nil
		}
		for _, b := range bases {
			linalg.Clear(b.Matrix, dense.Span{Start: split, End: b.cols}, dense.Upto(split))
		}
		var corner linalg.Matrix
		if left.Data != nil && split < n {
			corner = left.From(split, split)
		}
		return Bidiagonal(ctx, d[split:], e[split:], corner, right.From(split, split))
	}); err != nil {
		return err
	}

	arena := scratch.Get()
	defer arena.Free()
	m := merge{ctx: ctx, arena: arena, values: d, split: split, bases: bases, equation: equation{squared: true}}
	before, after := d[split-1], 0.0
	if d[split-1] = 0; split < cols {
		after = e[split-1]
	}
	m.join(before, after)
	if cols > n && m.z[n] != 0 {
		// The halves' two null vectors give one for the whole, and one for the pinned place.
		m.rotate(n, split-1, bases[:1])
	}
	return m.run(max(math.Abs(before), math.Abs(after)))
}

// halves solves both halves of a problem of order n.
func halves(ctx context.Context, n int, first, second func() error) error {
	const evaluations = 32 // for each value, over all the levels of a small problem
	return linalg.Beside(ctx, evaluations*float64(n)*tune.Active.LAPACK.RootCycles, first, second)
}

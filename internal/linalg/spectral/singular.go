package spectral

import (
	"context"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/linalg/householder"
	"github.com/simdkern/simdkern/internal/linalg/secular"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// An SVD asks for the singular values of an M×N matrix.
type SVD struct {
	A           asm.Strided[float64] // is overwritten
	M, N        int
	Values      []float64 // gets the min(M, N) of them in descending order
	Left, Right Vectors
	// Iterate replaces the diagonal of an upper bidiagonal matrix by its singular values, in descending
	// order, and reports success. It can find the smallest to more digits than divide and conquer does.
	Iterate func(d, e []float64) bool
}

// Vectors has room for Count singular vectors, as rows. That is none, one for each value, or a whole basis.
type Vectors struct {
	linalg.Matrix
	Count int
}

// Run solves the problem.
func (p SVD) Run(ctx context.Context) error {
	scale, err := normalize(ctx, p.A, p.M, p.N, gemm.Whole)
	if err != nil {
		return err
	}
	defer asm.Scale(1/scale, p.Values, p.Values)
	a := linalg.Matrix{Strided: p.A}
	if p.M < p.N {
		a, p.M, p.N, p.Left, p.Right = a.T(), p.N, p.M, p.Right, p.Left
	}
	if float64(p.M) < tune.Active.LAPACK.TallRatio*float64(p.N) {
		return p.decompose(ctx, a, p.M, false)
	}

	// Reducing to a triangle is all products of matrices, and leaves the slower reduction a smaller job.
	arena := scratch.Get()
	defer arena.Free()
	q, err := householder.LQ(ctx, a.T(), p.N, p.M, scratch.Take[float64](arena, p.N))
	if err == nil {
		err = p.decompose(ctx, a, p.N, true)
	}
	if err != nil || p.Left.Count == 0 {
		return err
	}
	p.Left.extend(p.N, p.M)
	return q.Apply(ctx, p.Left.Matrix, p.Left.Count, true)
}

// decompose solves the problem for the first m rows of a, which are at least N, or for their upper triangle.
func (p SVD) decompose(ctx context.Context, a linalg.Matrix, m int, triangular bool) error {
	arena, large := scratch.Get(), scratch.Get()
	defer arena.Free()
	defer large.Free()
	n := p.N
	work, e := linalg.Scratch(large, m, n, false), scratch.Take[float64](arena, n-1)
	if err := linalg.Copy(ctx, work, a, m, n); err != nil {
		return err
	}
	for i := 0; i < n && triangular; i++ {
		clear(work.Row(i, i))
	}
	left, right, err := householder.Bidiagonalize(ctx, work, m, p.Values, e, scratch.Take[float64](arena, 2*n-1))
	if err != nil {
		return err
	}
	iterate := func() error {
		if !p.Iterate(p.Values, e) {
			return ErrConvergence
		}
		return nil
	}
	if p.Left.Count == 0 && p.Right.Count == 0 {
		return iterate()
	}
	d, above := clone(arena, p.Values), clone(arena, e)
	return linalg.Beside(ctx, iterationCycles(n), func() error { return p.vectors(ctx, d, above, left, right) }, iterate)
}

// vectors finds those of a bidiagonal matrix, and takes them back.
func (p SVD) vectors(ctx context.Context, d, e []float64, left, right householder.Sequence) error {
	arena, other := scratch.Get(), scratch.Get()
	defer arena.Free()
	defer other.Free()
	n := len(d)
	var u linalg.Matrix
	if p.Left.Count > 0 {
		u = linalg.Scratch(other, n, n, false)
	}
	v := linalg.Scratch(arena, n, n, false)
	if err := secular.Bidiagonal(ctx, d, e, u, v); err != nil {
		return err
	}
	order := secular.Ascending(arena, d)
	slices.Reverse(order)
	if p.Right.Count > 0 {
		if n > 1 {
			if err := right.Apply(ctx, v.From(0, 1), n, true); err != nil {
				return err
			}
		}
		if err := gather(ctx, p.Right.Matrix, v, order); err != nil {
			return err
		}
	}
	if p.Left.Count == 0 {
		return nil
	}
	if err := gather(ctx, p.Left.Matrix, u, order); err != nil {
		return err
	}
	p.Left.Count = min(p.Left.Count, left.Length)
	p.Left.extend(n, left.Length)
	return left.Apply(ctx, p.Left.Matrix, p.Left.Count, true)
}

// extend pads the n vectors of length n to a greater length, and makes any further ones unit vectors.
func (v Vectors) extend(n, length int) {
	linalg.Clear(v.Matrix, dense.Upto(n), dense.Span{Start: n, End: length})
	householder.SetIdentity(v.Matrix, dense.Span{Start: n, End: v.Count}, length)
}
